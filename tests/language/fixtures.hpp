// Domains with the kinds of slot that text must cope with.
#pragma once

#include "dialogue/state.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::testing {

using SharedDomain = std::shared_ptr<const catalogue::Domain>;

inline constexpr std::string_view restaurant_rows =
    "name,area,food,pricerange,addr,phone,dishes\n"
    "The Lantern,centre,thai,cheap,1 Elm Road,101,soup;rice;tea\n"
    "Café Olé,west,italian,moderate,2 Elm Road,,pasta\n"
    "Ask,east,north african,expensive,3 Oak Road,103,stew\n"
    "{type} {0},north,seafood,cheap,4 Oak Road,104,crab\n";

// `more` is further lines of the domain file.
inline SharedDomain make_restaurants(std::string_view more = "slots: {dishes: {separator: ;}}") {
  return make_domain("type: restaurant\nsearch: [area, food, pricerange]\n" + std::string(more), restaurant_rows);
}

// No column names its rows.
inline SharedDomain make_computers() {
  return make_domain(
      "type: laptop\nsearch: [Price (Euros), RAM, Weight, Disk, isforbusinesscomputing, Grade]\n"
      "slots: {Price (Euros): {ranges: [500, 1000]}, RAM: {ranges: auto}, Weight: {ranges: [1.5, 2]}}",
      "Price (Euros),RAM,Weight,Disk,isforbusinesscomputing,Grade\n"
      "400,8GB,1.2kg,256 GB,1,A\n"
      "750,16GB,1.8kg,512 GB,0,Good\n"
      "1200,32GB,2.6kg,1 TB,0,B\n");
}

inline SharedDomain make_trains() {
  return make_domain(
      "type: train\nsearch: [departure, destination, leaveAt, arriveBy]\n"
      "slots: {leaveAt: {ranges: ['12:00']}, arriveBy: {ranges: ['12:00']}}",
      "name,departure,destination,leaveAt,arriveBy\n"
      "T1,cambridge,ely,09:00,09:20\n"
      "T2,ely,cambridge,17:00,17:20\n");
}

// With a list, details of several kinds, and rows that share a name.
inline SharedDomain make_gadgets() {
  return make_domain(
      "type: gadget\nsearch: [price, RAM, storage, country, features, make]\n"
      "slots: {price: {ranges: [1000]}, RAM: {ranges: auto}, features: {separator: ;}}",
      "name,price,RAM,storage,country,features,make,id,year,pages,CPU,in_stock,petsAllowed\n"
      "Zed,900,8GB,256GB SSD,Italy,pool;spa,Škoda,1,2008,200,Core i7,1,yes\n"
      "Zed,1500,16GB,512GB SSD,France,pool;french fries,Audi,2,2019,400,Core i7,0,no\n"
      "Yon,20000,16GB,1TB HDD,France,spa,Audi,3,2020,300,Core i5,1,no\n"
      "Wye,800,8GB,256GB SSD,Italy,gym,Audi,4,2012,250,Core i5,1,no\n");
}

inline SharedDomain make_hotels() {
  return make_domain(
      "type: hotel\nsearch: [City, Type, Price per night, Stars, Pets allowed, Amenities]\n"
      "slots: {Price per night: {ranges: [50, 100, 120, 150]}, Stars: {ranges: auto}, Amenities: {separator: ;}}",
      "name,City,Type,Price per night,Stars,Pets allowed,Amenities,Check-in\n"
      "Grand,London,hotel,£320,5,no,pool;spa,15:00\n"
      "Rose,London,guesthouse,£110,3,yes,wifi;parking,14:00\n"
      "Bunks,York,hostel,£35,1,no,wifi,13:00\n"
      "Minster,York,apartment,£60,2,yes,parking,14:00\n"
      "Viking,York,hotel,£140,4,no,spa;wifi,15:00\n");
}

// Searched by words for the price, with the sum as a detail.
inline SharedDomain make_tents() {
  return make_domain("type: tent\nsearch: [price, weight, pitch]",
                     "name,price,weight,pitch,cost\n"
                     "Ant,budget,light,indoor,£400\n"
                     "Bee,budget,medium,garden,£600\n"
                     "Cod,mid-range,heavy,terrace,£900\n"
                     "Doe,premium,medium,garden,£1800\n"
                     "Elk,premium,light,indoor,£2500\n");
}

inline SharedDomain make_kettles() {
  return make_domain(
      "type: item\nsearch: [price, kind, colour, material, warranty]\n"
      "slots: {price: {ranges: [50, 100]}, warranty: {ranges: auto}}",
      "name,price,kind,colour,material,warranty\n"
      "K1,£45,kettle,white,glass,1 year\n"
      "K2,£30,kettle,white,steel,2 years\n"
      "K3,£80,kettle,red,steel,3 years\n"
      "K4,£60,kettle,red,glass,1 year\n"
      "T1,£20,toaster,red,steel,2 years\n"
      "T2,£120,toaster,white,steel,1 year\n");
}

inline SharedDomain make_wines() {
  return make_domain(
      "type: wine\nsearch: [Type, Country, ABV, Body, Acidity, Pairing]\nslots: {ABV: {ranges: [12, 14]}}",
      "name,Type,Country,ABV,Body,Acidity,Pairing,WineID\n"
      "Uno,Red,Italy,14.5,Full-bodied,High,Light Stews,1\n"
      "Due,White,France,11,Medium-bodied,Low,Sweet Dessert,2\n");
}

// With headings as a shop writes them, and long names that begin with the brand.
inline SharedDomain make_bikes() {
  return make_domain(
      "type: bike\nsearch: [Price (inc VAT), Brand, Colour, \"Electric?\", Weight, Accessories Included]\n"
      "slots: {Price (inc VAT): {ranges: [1000]}, Weight: {ranges: [10]}, Accessories Included: {separator: ;}}",
      "name,Price (inc VAT),Brand,Colour,Electric?,Weight,Accessories Included\n"
      "Trek Marlin 5 Sport,£600,Trek,Black,no,14 kg,lights;bell\n"
      "Trek Marlin 7 Pro,£1200,Trek,Red,no,13 kg,bell\n"
      "Giant Contend 7 Pro 2024,£1500,Giant,Matte Black,no,9 kg,lights\n"
      "Van Moor Quick 3 Disc,£2500,Van Moor,Green,yes,22 kg,rack\n");
}

inline SharedDomain make_pet_foods() {
  return make_domain(
      "type: item\nsearch: [Price, Rating, Bag Size, Flavor, Pet, Food Type, Vendor]\n"
      "slots: {Price: {ranges: [10]}, Rating: {ranges: [4]}, Bag Size: {ranges: [10]}}",
      "name,Price,Rating,Bag Size,Flavor,Pet,Food Type,Vendor\n"
      "P1,$4,3.4/5,4 lb,Chicken,Dog,Treats,Iams\n"
      "P2,$9,4.5/5,15 lb,Chicken & Rice,Cat,Dry,Iams\n"
      "P3,$20,4.1/5,30 lb,Lamb & Rice,Dog,Dry,Acme\n"
      "P4,$35,4.8/5,15 lb,Salmon,Cat,Wet,Acme\n");
}

// The state after the system has said an act. The opening hello() is no turn.
inline dialogue::State make_state_after(const catalogue::Domain& domain, std::string_view system,
                                        dialogue::ActionType action = dialogue::ActionType::offer) {
  dialogue::State state(domain);
  if (system != "hello()") record_search_turn(domain, state, {action}, {act(system, domain)});
  return state;
}

}  // namespace gpdial::testing
