def test_the_report_shows_payouts_and_sales_that_disagree_with_orders(ingest, file):
    report = file(
        "automatic_payout_id,created_utc,currency,gross,fee,net,reporting_category,description\n"
        "po_a,2025-06-16 10:00:00,gbp,120.00,3.00,117.00,charge,Order 71\n"
    )
    ingest("init", "--name", "Example Ltd")
    ingest("run", str(report))
    assert "120.00 -3.00 117.00 waiting" in ingest("report", "settlements").words
    assert ingest("report", "settlements", "--json").json["payouts"][0]["parts"] == {
        "sales": 12000,
        "fees": -300,
    }
    compared = ingest("report", "settlements", "--orders", str(file("Order ID,Total\n71,125.00\n")))
    assert (compared.code, "71 120.00 125.00" in compared.words) == (2, True)
