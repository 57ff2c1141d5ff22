from basket import total

assert total([]) == 0
assert total([(3, 2), (5, 4)]) == 26
