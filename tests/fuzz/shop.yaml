# A tiny domain with every kind of slot, and a learner whose file is a few kilobytes.
domain:
  type: lamp
  catalogue: shop.csv
  search: [colour, price, ports, lit]
  slots:
    price: {ranges: [20, 50]}
    ports: {separator: ;}
  rasa: {intents: {more: reqalts}, entities: {shade: colour}}
dialogues: 3
learner: {dictionary: {method: online, size: 1, shared_size: 2}}
test: {dialogues: 1}
outlook: {dialogues: 5, size: 4}
