#include "catalogue/import/plan.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "catalogue/loading/domain_defaults.hpp"
#include "catalogue/loading/headings.hpp"
#include "catalogue/word_lists.hpp"
#include "support/table/number_column.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

constexpr std::size_t min_search_slots = 4;
constexpr std::size_t max_search_slots = 8;
constexpr double min_search_score = 0.45;
constexpr int max_category_values = 400;

bool is_searchable_heading(const ColumnProfile& column) { return column.has_word(get_words("searchable")); }

// From 0, for a column that cannot name the rows, to about 4.
double score_name_column(const ColumnProfile& column) {
  const bool text = column.kind == ColumnKind::category || column.kind == ColumnKind::prose ||
                    (column.kind == ColumnKind::list && column.unique_fraction > 0.9);
  const bool has_name_word = column.has_word(get_words("name"));
  const bool has_weak_name_word = column.has_word(get_words("weak_name"));
  if (column.filled_fraction < 0.8 || column.mean_length > (has_name_word || has_weak_name_word ? 300 : 120)) return 0;
  const bool names_other = column.has_word(get_words("other_name"));
  if (has_name_word && !names_other && column.kind != ColumnKind::link && column.unique_fraction > 0.02)
    return 3 + column.unique_fraction;
  if (text && has_weak_name_word && column.unique_fraction > 0.2) return 2 + column.unique_fraction;
  if (text && column.unique_fraction > 0.7 && column.word_fraction > 0.8 && column.mean_length < 60 &&
      !column.has_word(get_words("administrative"))) {
    return 1 + column.unique_fraction / (1 + column.column);
  }
  // A code that people could say, such as a train's number.
  const bool code = column.kind == ColumnKind::identifier && column.has_word("id sku code ref") &&
                    column.unique_fraction > 0.7 && column.mean_length < 13;
  return code ? 0.5 * column.unique_fraction : 0;
}

// From 0, for a column that cannot be searched, to about 3. `is_price` is whether it is the price that customers pay.
double score_search_column(const ColumnProfile& column, int rows, bool is_price) {
  const bool number = column.kind == ColumnKind::number;
  if (column.distinct_count < 2 || (column.kind != ColumnKind::category && column.kind != ColumnKind::list && !number))
    return 0;
  if (number ? column.has_ambiguous_decimal && !is_price : column.distinct_count > max_category_values) return 0;
  if (is_address_heading(column.heading) && column.mean_length > 16) return 0;
  if (column.kind == ColumnKind::category && column.unique_fraction > 0.7 && rows > 19) return 0;
  double score = std::pow(column.filled_fraction, column.kind == ColumnKind::list ? 1 : 3) *
                 std::sqrt(std::min(column.impurity, 0.8) / 0.8);
  if (number) score *= column.has_unit || is_searchable_heading(column) ? 0.7 : 0.4;
  if (!number && column.distinct_count > 25) score /= 1 + 0.35 * std::log(column.distinct_count / 25.0);
  if (column.kind == ColumnKind::category && column.unique_fraction > 0.3) score *= 1.3 - column.unique_fraction;
  if (!number && column.mean_length > 16) score *= 16 / column.mean_length;
  if (column.kind == ColumnKind::list) score *= column.word_fraction > 0.5 ? 0.9 : 0.4;
  if (!is_price && column.has_word(get_words("administrative")) && !column.has_word("city country district area"))
    return 0.4 * score;
  return score * (column.has_word("per") ? 0.6 : 1) * (is_price ? 3 : (is_searchable_heading(column) ? 1.5 : 1));
}

// Whether `labels` only names intervals of `numbers`, as "Rating color" does for "Aggregate rating".
bool is_interval_label(const ColumnProfile& labels, const ColumnProfile& numbers) {
  if (labels.kind != ColumnKind::category || numbers.kind != ColumnKind::number ||
      numbers.distinct_count <= labels.distinct_count)
    return false;
  // Sofas may all cost more than lamps, so the headings must have a word in common too.
  const std::string words = normalise_heading(numbers.heading);
  const auto is_shared = [&](std::string_view word) {
    return word.size() > 2 && normalise_heading(labels.heading).contains(' ' + std::string(word) + ' ');
  };
  if (std::ranges::none_of(split(trim(words), " "), is_shared)) return false;
  std::vector<std::pair<double, int>> rows;
  for (std::size_t row = 0; row < numbers.numbers.size(); ++row) {
    if (labels.sample[row] >= 0 && numbers.sample[row] >= 0)
      rows.emplace_back(numbers.numbers[row], labels.sample[row]);
  }
  std::ranges::sort(rows);
  int run_count = 1;
  for (std::size_t row = 1; row < rows.size(); ++row) run_count += rows[row].second != rows[row - 1].second ? 1 : 0;
  return run_count <= labels.distinct_count + std::ssize(rows) / 25;
}

std::string describe_column(const ColumnProfile& column) {
  const std::string filled =
      column.filled_fraction < 0.95 ? fmt::format(", known for {:.0f}% of rows", 100 * column.filled_fraction) : "";
  if (column.kind == ColumnKind::number)
    return fmt::format("{} different numbers{}", column.distinct_count, filled) +
           (column.non_numbers.empty() ? "" : "; taken as unknown: " + join(column.non_numbers, ", "));
  return fmt::format("{}{} values{}", column.kind == ColumnKind::list ? "lists of " : "", column.distinct_count,
                     filled);
}

std::string explain_detail_role(const ColumnProfile& column, const ColumnProfile* similar_column,
                                bool exceeds_slot_limit) {
  if (column.kind == ColumnKind::identifier) return "an id, a code or a position";
  if (column.kind == ColumnKind::link) return "links";
  if (column.kind == ColumnKind::prose) return "prose";
  if (column.distinct_count < 2) return "the same wherever it is known";
  if (column.has_ambiguous_decimal) return "numbers such as 1,299, where the comma may or may not be decimal";
  if (column.kind != ColumnKind::number && column.unique_fraction > 0.7 && column.kind != ColumnKind::list)
    return "different in most rows";
  if (column.has_word("stock inventory available availability"))
    return describe_column(column) + "; not taken for the stock, so it hides no row";
  if (exceeds_slot_limit) return describe_column(column) + "; could be searched by too, but enough others came first";
  if (similar_column != nullptr) return "says much the same as " + similar_column->heading;
  return describe_column(column) +
         (column.impurity < 0.2 ? ", but nearly always the same one" : "; less useful to search by");
}

// Whether `noun` is a common kind of item, or occurs in the headings or the first rows of `table`.
bool is_supported_type(const Table& table, const std::string& noun) {
  if (has_heading_word(noun, get_words("item_type"))) return true;
  for (int row = -1; row < std::min(table.row_count(), 100); ++row) {
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
      if (has_heading_word(row < 0 ? table.columns()[column] : table.cell(row, column), noun)) return true;
    }
  }
  return false;
}

// "wines.csv" → "wine". The last word of a file's name is the likeliest to be a noun.
std::string infer_type(const Table& table) {
  std::string stem = fold(std::filesystem::path(table.source()).stem().string());
  std::ranges::replace_if(stem, [](unsigned char letter) { return letter < 128 && std::isalpha(letter) == 0; }, ' ');
  std::vector<std::string_view> words = split(stem, " ");
  std::erase_if(words, [](std::string_view word) {
    return word.size() < 4 || !word.ends_with('s') || word.ends_with("ss") || word.ends_with("us") ||
           word == "prices" || word == "details" || word == "variants";
  });
  if (words.empty()) return "item";
  std::string word(words.back());
  const bool long_ending =
      word.ends_with("ches") || word.ends_with("shes") || word.ends_with("xes") || word.ends_with("sses");
  word = word.ends_with("ies") && word != "movies" ? word.substr(0, word.size() - 3) + "y"
                                                   : word.substr(0, word.size() - (long_ending ? 2 : 1));
  return is_supported_type(table, word) ? word : "item";
}

class Planner {
 public:
  Planner(const ShopExport& source, const ImportOptions& options)
      : source_(source), table_(source.table), options_(options), profiles_(profile_columns(source)) {
    const auto shows = [&](char mark) { return std::ranges::contains(profiles_, mark, &ColumnProfile::shown_decimal); };
    if (shows('.') != shows(',')) decimal_ = shows('.') ? "." : ",";
    if (!options.decimal.empty()) decimal_ = options.decimal;
    for (ColumnProfile& column : profiles_) column.has_ambiguous_decimal &= decimal_.empty();
    for (const std::string& heading : options_.search) search_.push_back(&find_unused_column(heading));
    if (!options_.name.empty()) name_ = &find_unused_column(options_.name);
    find_private();
    if (name_ == nullptr) choose_name();
  }

  int get_name_column() const { return name_ == nullptr ? -1 : name_->column; }

  // `draft_columns` mark drafts, which the table no longer has.
  ImportPlan build_plan(const std::vector<int>& draft_columns, const std::string& encoding) {
    if (source_.shop.empty()) check_header(table_, profiles_);
    ImportPlan result{options_.type.empty() ? infer_type(table_) : options_.type, source_.shop};
    check_price(result, encoding);
    for (const int column : draft_columns) {
      result.published.push_back(table_.columns()[column]);
      private_.reasons[column] = "rows that it marks as drafts or unpublished are left out";
    }
    // A status that hides drafts leaves the stock to another column.
    std::vector<int> excluded = draft_columns;
    for (const ColumnProfile& column : profiles_) {
      if (is_internal(column)) excluded.push_back(column.column);
    }
    stock_ = find_stock(table_, excluded);
    private_.reasons.erase(stock_.column);
    for (const ColumnProfile& column : profiles_) {
      if (private_.reasons.contains(column.column)) {
        result.hidden.emplace_back(column.heading, private_.reasons[column.column]);
      } else if (is_internal(column) && column.kind != ColumnKind::empty) {
        result.internal_columns.push_back(column.heading);
      }
    }
    // A stock column that is also a search slot does not filter rows.
    if (stock_.column >= 0 && is_assigned(profiles_[stock_.column])) stock_ = {};
    if (search_.empty()) choose_search();
    if (search_.empty()) {
      fail("no column of {} splits its rows into groups that a user could ask for: name some with --search",
           table_.source());
    }
    for (const ColumnProfile* column : search_) {
      add_column(result, *column, Role::search,
                 (options_.search.empty() ? "" : "as given: ") + describe_column(*column));
    }
    if (name_ != nullptr) {
      add_column(result, *name_, Role::name,
                 options_.name.empty() ? fmt::format("{} different names", name_->distinct_count) : "as given");
    }
    for (const ColumnProfile& column : profiles_) {
      if (column.column == stock_.column) {
        add_column(result, column, Role::detail, "the stock: rows that it marks as sold out are not offered");
        result.stock = column.heading;
        result.sold_out = stock_.sold_out;
      } else if (!is_assigned(column) && column.kind != ColumnKind::empty) {
        add_column(result, column, Role::detail,
                   explain_detail_role(column, similar_columns_[column.column],
                                       !scores_.empty() && scores_[column.column] > min_search_score));
      }
    }
    if (source_.shop.empty()) report_unrecognised(result);
    return result;
  }

 private:
  // Lists the columns that are public only because nothing marks them as private.
  void report_unrecognised(ImportPlan& plan) const {
    std::vector<std::string> headings;
    for (const ImportPlan::Column& entry : plan.columns) {
      const ColumnProfile& column = *std::ranges::find(profiles_, entry.heading, &ColumnProfile::heading);
      const bool is_recognised = entry.role == Role::name || &column == private_.prices.price || is_band(column) ||
                                 column.column == stock_.column || is_searchable_heading(column) ||
                                 is_measure_heading(column.heading) || is_public_text_heading(column.heading);
      const bool is_given = entry.role == Role::search && !options_.search.empty();
      if (!is_recognised && !is_given) headings.push_back(column.heading);
    }
    if (headings.empty()) return;
    plan.assumptions.push_back(
        fmt::format(R"(Users may see "{}". To hide one, remove it from the domain file.)", join(headings, R"(", ")")));
  }

  const ColumnProfile& find_unused_column(const std::string& heading) const {
    const ColumnProfile& column = profiles_[get_column_index(table_, heading)];
    if (is_assigned(column)) fail("the column \"{}\" is named twice in --search and --name", heading);
    return column;
  }
  bool is_assigned(const ColumnProfile& column) const {
    return is_listed(column) || private_.reasons.contains(column.column) || is_internal(column);
  }
  bool is_listed(const ColumnProfile& column) const {
    return &column == name_ || std::ranges::contains(search_, &column);
  }
  bool is_internal(const ColumnProfile& column) const {
    return !is_listed(column) && &column != private_.prices.price &&
           std::ranges::contains(source_.internal_columns, column.heading);
  }
  bool is_band(const ColumnProfile& column) const { return std::ranges::contains(private_.prices.bands, &column); }
  bool has_no_price() const { return options_.price == "none" && !table_.find_column("none"); }

  void find_private() {
    ProfileList listed = search_;
    if (name_ != nullptr) listed.push_back(name_);
    const ColumnProfile* chosen = nullptr;
    if (!options_.price.empty() && !has_no_price()) {
      chosen = &profiles_[get_column_index(table_, options_.price)];
      if (chosen->digit_fraction == 0) fail("--price names the column \"{}\", which holds no numbers", chosen->heading);
    }
    private_ = find_private_columns(source_, profiles_, listed, chosen);
    if (const ColumnProfile* price = private_.prices.price; has_no_price() && price != nullptr && !is_listed(*price)) {
      private_.reasons[price->column] = "money, and --price is none";
      private_.prices = {};
    }
  }

  // Throws if it is unclear which price is paid. A price band in words, such as "cheap", can stand in for it.
  void check_price(ImportPlan& plan, const std::string& encoding) const {
    const PriceColumns& prices = private_.prices;
    const auto is_textual = [](const ColumnProfile* band) { return band->numbers.empty(); };
    if (!prices.ambiguous.empty() && !has_no_price() && std::ranges::none_of(prices.bands, is_textual)) {
      const auto headings =
          prices.ambiguous | std::views::transform(&ColumnProfile::heading) | std::ranges::to<std::vector>();
      fail(
          R"({}: it is unclear which price customers pay: "{}". Name it, as in --price "{}", or hide them all with --price none.)",
          table_.source(), join(headings, R"(" or ")"), headings.front());
    }
    if (prices.price == nullptr) return;
    check_currency(table_, *prices.price, options_.encoding.empty() ? encoding : "");
    const std::string& heading = prices.price->heading;
    if (options_.price.empty() && source_.shop.empty() && (fold(heading) != "price" || !private_.reasons.empty()))
      plan.assumptions.push_back(fmt::format("Customers pay \"{}\". To name another column, use --price.", heading));
    if (prices.price->kind != ColumnKind::number && prices.price->kind != ColumnKind::empty)
      plan.assumptions.push_back(
          fmt::format("\"{}\" is read as words, since its cells are not single numbers in one unit. Users cannot set a "
                      "limit on it.",
                      heading));
  }

  void choose_name() {
    const auto get_score = [&](const ColumnProfile& column) {
      if (is_assigned(column) || &column == private_.prices.price) return 0.0;
      // A shop's title column is the name, however many variants repeat it.
      const bool is_shop_title =
          !source_.shop.empty() && (fold(column.heading) == "title" || fold(column.heading) == "name");
      return is_shop_title && column.filled_fraction > 0 ? 5 : score_name_column(column);
    };
    const ColumnProfile& best = *std::ranges::max_element(profiles_, {}, get_score);
    if (get_score(best) > 0) name_ = &best;
  }

  // Whether customers filter by `column`, even if only some products have it.
  bool is_shop_filter(const ColumnProfile& column) const {
    if (source_.shop.empty()) return false;
    return std::ranges::contains(source_.options, column.heading)
               ? column.has_word(get_words("shop_filter_option")) && column.filled_fraction > 0.1
               : column.has_word(get_words("shop_filter_column"));
  }

  bool is_choice(const ColumnProfile& column) const { return std::ranges::contains(source_.choices, column.heading); }

  double score_column(const ColumnProfile& column) const {
    const ColumnProfile* price = private_.prices.price;
    // Next to the price, a level from 1 to 4 would capture bounds that are meant for the price.
    if (is_band(column) && !column.numbers.empty() && price != nullptr) return 0;
    const double score = score_search_column(column, table_.row_count(), &column == price || is_band(column));
    if (source_.shop.empty()) return score;
    if (score > 0 && is_shop_filter(column)) return 2 + score;
    // Without it, some variants could not be asked for.
    if (is_choice(column) &&
        (score > 0 || (column.kind == ColumnKind::category && column.distinct_count <= max_category_values)))
      return 1 + score;
    if (std::ranges::contains(source_.options, column.heading)) return score;
    // Variants repeat a description, and a shop's measures are mostly those of the parcel.
    return column.has_word("description") ? 0 : column.has_word("weight length width height") ? 0.3 * score : score;
  }

  // Greedy selection: takes the best remaining column, and lowers the scores of those that it makes redundant.
  void choose_search() {
    scores_.reserve(profiles_.size());
    for (const ColumnProfile& column : profiles_)
      scores_.push_back(is_assigned(column) || column.column == stock_.column ? 0 : score_column(column));
    for (const ColumnProfile& labels : profiles_) {
      for (const ColumnProfile& numbers : profiles_) {
        if (scores_[labels.column] == 0 || scores_[numbers.column] == 0 || is_band(labels) || is_choice(labels) ||
            !is_interval_label(labels, numbers))
          continue;
        scores_[numbers.column] = std::max(scores_[numbers.column], scores_[labels.column]);
        scores_[labels.column] = 0;
        similar_columns_[labels.column] = &numbers;
      }
    }
    while (search_.size() < max_search_slots + std::min(source_.choices.size(), max_search_slots)) {
      const auto best = std::ranges::max_element(scores_);
      if (*best <= (search_.size() < min_search_slots ? 0 : min_search_score)) break;
      const ColumnProfile& chosen = *search_.emplace_back(&profiles_[best - scores_.begin()]);
      *best = 0;
      for (const ColumnProfile& other : profiles_) {
        if (scores_[other.column] == 0 || is_shop_filter(other) || is_choice(other)) continue;
        if (std::min(compute_dependence(chosen, other), compute_dependence(other, chosen)) < 0.9) continue;
        // A commonly searched number keeps its score, such as the carat next to the price that it determines.
        if ((is_searchable_heading(other) || &other == private_.prices.price) && other.kind == ColumnKind::number)
          continue;
        scores_[other.column] *= 0.3;
        similar_columns_[other.column] = &chosen;
      }
    }
  }

  void add_column(ImportPlan& plan, const ColumnProfile& column, Role role, std::string reason) const {
    Yaml settings = Yaml::map();
    // A column of 0 and 1 is boolean.
    const bool is_boolean = column.distinct_count == 2 && column.has_binary_numbers();
    const bool is_numeric_search = role == Role::search && column.kind == ColumnKind::number;
    if (is_numeric_search && !is_boolean) settings.set("ranges", Yaml::scalar("auto"));
    const bool is_price = &column == private_.prices.price && role != Role::name;
    if (is_numeric_search && column.ambiguous_mark != 0 && column.shown_decimal == 0)
      set_decimal(plan, settings, column, is_price);
    if (is_price) set_price_settings(settings, private_.prices);
    if (is_band(column) && !column.numbers.empty()) {
      settings.set("label", Yaml::scalar("price band"));
      plan.assumptions.push_back(
          fmt::format("\"{}\" is a level, not a sum. To make it the price, use --price.", column.heading));
    } else if (is_band(column) && !column.has_word("price cost rent fare")) {
      settings.set("label", Yaml::scalar("price"));
    }
    if (fold(column.heading) == "brands") settings.set("label", Yaml::scalar("brand"));
    if (fold(column.heading) == "categories") settings.set("label", Yaml::scalar("category"));
    if (role != Role::name && column.kind == ColumnKind::list)
      settings.set("separator", Yaml::scalar(column.separator));
    if (role == Role::search && !column.blanks.empty()) settings.set("blanks", Yaml::list(column.blanks));
    plan.columns.push_back({column.heading, role, std::move(reason), std::move(settings)});
  }

  // For a column in which every mark is like that of 1.299.
  void set_decimal(ImportPlan& plan, Yaml& settings, const ColumnProfile& column, bool is_price) const {
    const std::string mark = decimal_.empty() && is_price ? choose_price_decimal(column) : decimal_;
    if (!mark.empty()) settings.set("decimal", Yaml::scalar(mark));
    if (!options_.decimal.empty() || (column.has_ambiguous_decimal && mark.empty())) return;
    const bool is_thousands =
        mark.empty() ? std::ranges::max(column.numbers) >= 1000 : mark[0] != column.ambiguous_mark;
    plan.assumptions.push_back(fmt::format("In \"{}\", 1{}299 is {}. To overrule that, use --decimal.", column.heading,
                                           column.ambiguous_mark, is_thousands ? "over a thousand" : "less than two"));
  }

  // "day_first" or "month_first" if the sale's dates show it, or else the table's other dates. Otherwise empty.
  std::string find_date_order(const PriceColumns& prices) const {
    if (prices.sale_from == prices.sale_to) return "";
    ProfileList dates{prices.sale_from, prices.sale_to};
    for (const ColumnProfile& column : profiles_) {
      if (column.has_word("created updated modified")) dates.push_back(&column);
    }
    for (const ColumnProfile* column : dates) {
      const DateOrder order = column == nullptr ? DateOrder::unknown : detect_date_order(table_, column->column);
      if (order != DateOrder::unknown) return order == DateOrder::day_first ? "day_first" : "month_first";
    }
    return "";
  }

  void set_price_settings(Yaml& settings, const PriceColumns& prices) const {
    const ColumnProfile& price = *prices.price;
    const MoneyKind kind = classify_money_heading(price.heading).kind;
    // The bot speaks English, and knows "cheap" by the label. A column that only has a currency keeps neutral wording.
    const bool is_labelled =
        (price.has_word("price rent fare") && (kind == MoneyKind::plain || price.has_word("per"))) ||
        fold(price.heading) == "cost";
    if (!is_labelled && (kind != MoneyKind::none || !options_.price.empty()))
      settings.set("label", Yaml::scalar("price"));
    for (const auto& [key, column] : prices.list_settings()) {
      if (column != nullptr) settings.set(key, Yaml::scalar(column->heading));
    }
    if (prices.sale == nullptr) return;
    const std::string dates = options_.dates.empty() ? find_date_order(prices) : options_.dates;
    if (!dates.empty()) settings.set("dates", Yaml::scalar(dates));
    settings.set("label", Yaml::list({"price", "sale price"}));
  }

  // Throws if the decimal mark of `price` stays ambiguous.
  std::string choose_price_decimal(const ColumnProfile& price) const {
    if (price.ambiguous_mark == ',') return ".";
    // Fuel has three decimals. Other prices have none, and semicolons separate cells where a point groups thousands.
    const bool reads_as_thousands = std::ranges::any_of(price.numbers, [](double number) { return number >= 1000; });
    if (reads_as_thousands || table_.separator() == ';') return ",";
    fail(
        R"({}: in the column "{}", it is unclear whether a price like 1.299 is over a thousand. Import with --decimal , if it is, or with --decimal . if it is not.)",
        table_.source(), price.heading);
  }

  const ShopExport& source_;
  const Table& table_;
  const ImportOptions& options_;
  std::string decimal_;  // The decimal mark, if the columns that show one agree.
  std::vector<ColumnProfile> profiles_;
  ProfileList similar_columns_ = ProfileList(profiles_.size());
  std::vector<double> scores_;  // Of the columns that choose_search has not taken.
  const ColumnProfile* name_ = nullptr;
  Stock stock_;
  PrivateColumns private_;
  ProfileList search_;
};

}  // namespace

ImportPlan plan_import(const ShopExport& source, const ImportOptions& options, const std::string& encoding) {
  if (source.table.row_count() == 0) fail("{} has no rows", source.table.source());
  Planner planner(source, options);
  std::vector<int> listed{planner.get_name_column()};
  for (const std::string& heading : options.search) listed.push_back(get_column_index(source.table, heading));
  const Stock status{.published = find_draft_columns(source.table, listed), .name = planner.get_name_column()};
  const std::vector<bool> drafts = status.find_drafts(source.table);
  const auto draft_count = std::ranges::count(drafts, true);
  if (draft_count == 0) return planner.build_plan(status.published, encoding);
  // Drafts must not influence the plan: it is stored with the policy.
  ShopExport published = source;
  published.table = remove_drafts(std::move(published.table), drafts);
  ImportPlan plan = Planner(published, options).build_plan(status.published, encoding);
  plan.assumptions.push_back(fmt::format("Rows left out as drafts, or as not for sale: {}.", draft_count));
  return plan;
}

ImportPlan plan_from_domain(const Domain& domain, const ImportOptions& options) {
  const bool chosen = !options.search.empty() || !options.name.empty();
  ImportPlan plan = chosen ? plan_import({domain.inventory().table()}, options) : ImportPlan();
  if (!chosen) {
    for (const SlotId id : domain.slots()) {
      const Role role = domain.is_search(id) ? Role::search : (id == domain.name_slot() ? Role::name : Role::detail);
      plan.columns.push_back({domain[id].column, role, "as in the rules file", Yaml::map()});
    }
  }
  plan.type = options.type.empty() ? domain.type() : options.type;
  if (const Yaml* blanks = domain.spec().find("blanks")) plan.blanks = blanks->as_texts();
  for (ImportPlan::Column& column : plan.columns) {
    const std::optional<SlotId> id = domain.find_slot(column.heading);
    if (!id || !domain.is_search(*id) || column.role != Role::search) continue;
    const Slot& slot = domain[*id];
    std::vector<std::string> unused_values;
    for (int value = 0; value < slot.ontology_value_count; ++value) {
      if (domain.column(*id).rows[value].empty()) unused_values.push_back(slot.values[value].text);
    }
    std::ranges::sort(unused_values);
    if (!unused_values.empty() && column.settings.find("ranges") == nullptr)
      column.settings.set("values", Yaml::list(unused_values));
  }
  return plan;
}

}  // namespace gpdial::catalogue
