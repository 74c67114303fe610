"""What earlier releases stored, converted to the present formats. No other code knows them."""
