#include "catalogue/shops/shop_export.hpp"

#include "catalogue/import/import.hpp"
#include "catalogue/loading/domain_file.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::dialogue {
namespace {

const std::string shopify =
    "Handle,Title,Body (HTML),Vendor,Type,Published,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,"
    "Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,Variant Compare At Price,"
    "Image Src,Cost per item,Status\n"
    "ant,Ant,<p>Light</p>,Fell,Shoes,TRUE,Color,Red,Size,8,A1,shopify,2,deny,50.00,70.00,a.jpg,21,active\n"
    "ant,,,,,,,Red,,9,A2,shopify,0,deny,50.00,,,21,\n"
    "ant,,,,,,,Blue,,9,A3,shopify,0,continue,55.00,,,22,\n"
    "ant,,,,,,,,,,,,,,,,b.jpg,,\n"
    "bee,Bee,,Tarn,Boots,TRUE,Size,8,Colour,Green,B1,,0,deny,90.00,80.00,,40,active\n"
    "cod,Cod,,Tarn,Boots,TRUE,Size,8,,,C1,shopify,5,deny,10.00,,,4,draft\n"
    "cod,,,,,,,9,,,C2,shopify,5,deny,10.00,,,4,\n"
    "doe,Doe,,Moss,Socks,TRUE,Title,Default Title,,,D1,shopify,5,deny,5.00,,,2,active\n";

const std::string new_shopify =
    "Title,URL handle,Description,Vendor,Status,SKU,Option1 name,Option1 value,Price,Compare-at price,Cost per item,"
    "Inventory tracker,Inventory quantity,Continue selling when out of stock\n"
    "Ant,ant,Light,Fell,active,A1,Size,8,50.00,70.00,21,shopify,2,deny\n"
    ",ant,,,,A2,,9,50.00,,21,shopify,0,deny\n"
    ",ant,,,,A3,,10,55.00,,21,shopify,0,continue\n";

const std::string woocommerce =
    "ID,Type,SKU,Name,Published,Visibility in catalog,Date sale price ends,In stock?,Sale price,Regular "
    "price,Categories,"
    "Parent,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s),Meta: _cost\n"
    "2,variation,,\"Ant - Red, S\",1,visible,2999-01-01,1,40,50,,id:1,Color,Red,Size,S,20\n"
    "1.0,variable,A,Ant,1,visible,,1,,,\"Clothes > Coats, Sale\",,Size,\"S, M\",Color,\"Red, Blue\",\n"
    "3,variation,,\"Ant - Red, M\",1,visible,,0,,50,,A,Color,Red,Size,M,20\n"
    "4,variation,,Ant - Blue,1,visible,2020-01-01,1,45,55,,A,Color,Blue,Size,,20\n"
    "5,variable,B,Bee,'-1,visible,,1,,,Tents,,Size,S,,,\n"
    "6,variation,,Bee - S,1,visible,,1,,90,,B,Size,S,,,30\n"
    "7,simple,C,Cod,1,hidden,,1,,5,Tents,,,,,,1\n"
    "8,simple,D,Doe,1,visible,,1,,99,\"Tents\\, large\",,,,,,60\n";

const std::string magento =
    "sku,store_view_code,attribute_set_code,product_type,categories,name,product_online,visibility,price,special_price,"
    "special_price_to_date,created_at,additional_attributes,is_in_stock,configurable_variations\n"
    "A1,,Top,simple,,Ant-S,1,Not Visible Individually,52.500000,39.000000,1/2/2999,10/23/26,\"cost=20,color=Red\",1,\n"
    "A2,,Top,simple,,Ant-M,2,Not Visible Individually,52.000000,,,10/3/26,color=Red,1,\n"
    "A,,Top,configurable,Default Category/Men/Tops,Ant,1,\"Catalog, Search\",,,,10/3/26,\"care=Cold, by "
    "hand,fit=Slim\",1,"
    "\"sku=A1,size=S|sku=A2,size=M\"\n"
    "B,de,Top,simple,,Biene,,,,,,,,,\n"
    "B,,Top,simple,Default Category/Men,Bee,1,Catalog,20.500000,,,10/3/26,color=Blue,1,\n"
    "C,,Top,simple,Default Category/Men,Cod,1,Not Visible Individually,5.000000,,,10/3/26,,1,\n";

std::shared_ptr<const Domain> import_shop(const std::string& csv) {
  const testing::TemporaryDirectory directory;
  import_catalogue(directory.write("products.csv", csv), directory / "shop", {}, false);
  return read_domain(read_yaml(directory / "shop/domain.yaml"));
}

// The cells under `headings` of each row that can be offered.
std::vector<std::string> list_offers(const Domain& domain, std::string_view headings) {
  std::vector<std::string> rows;
  domain.all_rows().for_each([&](RowId row) {
    std::vector<std::string> cells;
    for (const std::string_view heading : split(headings))
      cells.emplace_back(
          domain.inventory().get_cell_text(row, domain.inventory().table().find_column(heading).value_or(0)));
    rows.push_back(join(cells, "|"));
  });
  return rows;
}

using Rows = std::vector<std::string>;

TEST_CASE("each variant of a Shopify product is a whole row") {
  CHECK(list_offers(*import_shop(shopify), "Title, Vendor, Color, Size, Price") ==
        Rows{"Ant|Fell|Red|8|50.00", "Ant|Fell|Blue|9|55.00", "Bee|Tarn|Green|8|90.00", "Doe|Moss|||5.00"});
  const auto domain = import_shop(new_shopify);
  CHECK(list_offers(*domain, "Title, Description, Size, Price") == Rows{"Ant|Light|8|50.00", "Ant|Light|10|55.00"});
  CHECK(domain->inventory().get_price_before_sale(RowId{0}, domain->find_slot("price").value_or(SlotId{})) == "70.00");
}

TEST_CASE("each variation of a WooCommerce product is a whole row") {
  CHECK(
      list_offers(*import_shop(woocommerce), "Name, Categories, Color, Size, Regular price") ==
      Rows{"Ant|Coats, Clothes, Sale|Red|S|40", "Ant|Coats, Clothes, Sale|Blue|S, M|55", "Doe|\"Tents, large\"|||99"});
}

TEST_CASE("each variant of a Magento product is a whole row") {
  CHECK(list_offers(*import_shop(magento), "name, categories, color, size, care, price") ==
        Rows{"Ant|Tops, Men|Red|S|Cold, by hand|39", "Bee|Men|Blue|||20.50"});
}

TEST_CASE("a shop's costs are never stored, and its sizes can be searched by") {
  const auto domain = import_shop(GENERATE(as<std::string>(), shopify, new_shopify, woocommerce, magento,
                                           "name,size,price,Cost\nAnt,S,10,4\nBee,M,20,9\n"));
  for (const int column : domain->inventory().stored_columns())
    CHECK_THAT(fold(domain->inventory().table().columns()[column]), !mentions("cost"));
  CHECK(domain->is_search(domain->find_slot("size").value_or(no_slot)));
}

TEST_CASE("a catalogue update may be the shop's export as it stands") {
  const auto domain = import_shop(shopify);
  const std::string update_csv = shopify + "doe,,,,,,,Default Title,,,D2,shopify,5,deny,6.00,,,2,\n";
  CHECK(
      list_offers(*replace_catalogue(*domain, read_table(testing::TemporaryDirectory().write("today.csv", update_csv))),
                  "Title, Price")
          .back() == "Doe|6.00");
}

TEST_CASE(
    "a catalogue update may lack an option, or spell it otherwise, but not a column that the shop always exports") {
  const std::string heading = "Handle,Title,Vendor,Option1 Name,Option1 Value,Variant Price\n";
  const auto domain = import_shop(heading +
                                  "ant,Ant,Fell,Color,Red,5\nant,,,,Blue,5\nbee,Bee,Tarn,Shoe size,8,9\nbee,,,,9,9\n"
                                  "cod,Cod,Moss,Fit,Slim,7\ncod,,,,Wide,7\n");
  const auto apply_update = [&](const std::string& csv) {
    return replace_catalogue(*domain, read_table(testing::TemporaryDirectory().write("today.csv", csv)));
  };
  REQUIRE((*domain)[domain->find_slot("shoe size").value_or(SlotId{})].numeric());
  CHECK(list_offers(*apply_update(heading + "ant,Ant,Fell,Colour,Green,6\n"), "Title, Color, Shoe size, Fit") ==
        Rows{"Ant|Green||"});
  CHECK_THROWS_WITH(apply_update("Handle,Title,Option1 Name,Option1 Value,Variant Price\nant,Ant,Color,Red,6\n"),
                    mentions("no column \"Vendor\""));
}

TEST_CASE("attributes that are hidden, or hold the seller's figures, are never stored") {
  const auto domain = import_shop(
      "Type,Name,Regular price,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 1 visible,Attribute 2 name,"
      "Attribute 2 value(s),Attribute 2 visible\n"
      "simple,Ant,10,,Supplier cost,4,1,Size,\"41\\,5, 42\",1\n"
      "simple,Bee,20,,Bin,B7,0.0,Size,43,1\n"
      "simple,Cod,30,,Trade price,19,1,Size,43,1\n"
      "simple,Doe,40,,Cost/unit,19,1,Costs,3,1\n"
      "simple,Elk,50,,Costume,Pirate,1,Size,43,1\n");
  std::vector<std::string> stored;
  for (const int column : domain->inventory().stored_columns())
    stored.push_back(domain->inventory().table().columns()[column]);
  CHECK_THAT(join(stored, "|"), mentions("Size") && mentions("Costume") && !mentions("cost") && !mentions("Cost/") &&
                                    !mentions("Costs") && !mentions("Bin") && !mentions("Trade"));
  CHECK((*domain)[domain->find_slot("size").value_or(SlotId{})].find("41.5").has_value());
}

TEST_CASE("a Shopify export without counts does not claim to know the stock") {
  const auto domain = import_shop(
      "Handle,Title,Option1 Name,Option1 Value,Variant Inventory Tracker,Variant Price\n"
      "ant,Ant,Size,S,shopify,5\nant,,,M,shopify,6\n");
  CHECK(domain->row_count() == 2);
  CHECK_FALSE(domain->inventory().table().find_column("In stock").has_value());
  const std::string update_csv = "Handle,Title,Option1 Name,Option1 Value,Variant Price\nant,Ant,Size,S,5\n";
  CHECK_THROWS_WITH(replace_catalogue(*import_shop(shopify),
                                      read_table(testing::TemporaryDirectory().write("today.csv", update_csv))),
                    mentions("Variant Inventory Qty"));
}

TEST_CASE("a Shopify product is named by its title, and any of its options can be searched by") {
  std::string csv = "Handle,Title,Option1 Name,Option1 Value,Variant Price\npad,Pad,Margin,Wide,5\n";
  for (int row = 0; row < 99; ++row) csv += fmt::format("pad,,,Narrow,{}\n", 6 + row);
  const auto domain = import_shop(csv);
  CHECK((*domain)[domain->name_slot()].column == "Title");
  CHECK(domain->is_search(domain->find_slot("margin").value_or(no_slot)));
}

TEST_CASE("a catalogue that only resembles an export is read as it stands") {
  const std::string csv = GENERATE("sku,name,product_type,product_online,colour\nA,Ant,mug,1,red\nB,Bee,cup,1,blue\n",
                                   "Handle,Title,Option1 Name,Option1 Value\nwood,Ant,a,b\nsteel,Bee,c,d\n");
  CHECK(read_shop_export(read_table(testing::TemporaryDirectory().write("rows.csv", csv))).shop.empty());
}

TEST_CASE("a cost is the price if there is no price column") {
  CHECK(import_shop("name,size,Cost,Delivery price\nAnt,S,10,4\nBee,M,20,9\n")->find_slot("cost").has_value());
}

}  // namespace
}  // namespace gpdial::dialogue
