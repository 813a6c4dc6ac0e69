"""Yahoo Finance, through yfinance, into dated snapshots."""
