# A larger search: 300 laptops and nine slots. All else is as in restaurants.yaml.
extends: restaurants
domain: domains/laptops.yaml
