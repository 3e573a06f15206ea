# Restaurants of an invented town.
type: restaurant              # What one row is.
catalogue: restaurants.csv    # Relative to this file.
name: name                    # The column that names a row.
search: [food, area, price, seating]            # What users search by, and the bot asks about.
details: [address, phone, hours, speciality]    # What users may ask about a row.
slots:                                          # Optional wording: see docs/text.md.
  seating:
    question: Would you like to sit indoors, on a terrace, in a garden or on a rooftop?
    synonyms: {rooftop: [with a view]}
  hours: {label: opening hours}
