"""An Extraction to a Verdict: the pandera schemas and checks V1 to V8."""
