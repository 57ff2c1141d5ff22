#!/bin/bash
sed -i 's/sum(price for/sum(price * quantity for/' basket.py
