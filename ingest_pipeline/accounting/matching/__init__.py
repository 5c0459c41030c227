"""Which bank line pays which invoice, payslip or payout, and which lines are transfers."""
