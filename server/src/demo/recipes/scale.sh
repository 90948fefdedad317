#!/bin/sh
# Scales an amount in a recipe.
grams=$1
serves=$2
guests=$3

echo $((grams / serves * guests))
