def total(items):
    return sum(price for price, quantity in items)
