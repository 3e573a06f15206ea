# Laptops of invented brands.
type: laptop
catalogue: laptops.csv
name: name
search: [brand, use, price, screen, memory, storage, weight, battery, touchscreen]
details: [cost, processor, graphics, ports, warranty]
slots:                          # Optional wording: see docs/text.md.
  use:
    synonyms: {creative: [photo editing, video editing, design], everyday: [browsing, email]}
  screen: {label: [screen size, screen]}
  ports: {label: [ports, connections, sockets]}
texts:
  phrases:
    screen: has a {value} screen
    cost: costs {value}
