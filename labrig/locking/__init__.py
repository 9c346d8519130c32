"""`labrig lock` and `labrig bundle`: resolve and fetch on the controller what hosts would otherwise get themselves."""
