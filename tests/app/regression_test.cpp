#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>
#include <string>

#include "support/random.hpp"
#include "support/table/number_column.hpp"
#include "tests/app/program.hpp"

namespace gpdial::testing {
namespace {

using Json = nlohmann::json;

struct RegressionProgram : Program {
  RegressionProgram() {
    std::string table = "Day,<b>,note\n";
    for (int day = 1; day <= 28; ++day) table += fmt::format("{}/2/2021,{},ok\n", day, 100 + 10 * std::sin(day / 3.0));
    write("t.csv", table);
  }
};

TEST_CASE("by default a series keeps its trend and season in a forecast, and a random walk gets none") {
  const Program program;
  const auto truth = [](int month) { return 200 + 1.5 * month + 30 * std::sin(month * std::numbers::pi / 6); };
  Random random(1);
  std::string table = "month,seasonal,walk\n";
  double walk = 0;
  for (int month = 0; month < 96; ++month) {
    walk += random.normal();
    table +=
        fmt::format("{}-{:02}-01,{},{}\n", 2015 + month / 12, 1 + month % 12, truth(month) + 4 * random.normal(), walk);
  }
  program.write("t.csv", table);
  program.write("at.csv", "month\n2024-04-01\n");
  program.run_successfully("gp fit t.csv --x month --y seasonal --out m.gp");
  CHECK_THAT(Json::parse(program.run_successfully("gp predict m.gp at.csv --json"))["mean"][0].get<double>(),
             WithinAbs(truth(111), 8));
  CHECK_THAT(program.run_successfully("gp fit t.csv --x month --y walk"), !mentions("periodic"));
}

// Predicts with m.gp at the first row of `table`.
double predict_mean(const Program& program, const std::string& table) {
  program.write("at.csv", table);
  return Json::parse(program.run_successfully("gp predict m.gp at.csv --json"))["mean"][0];
}

TEST_CASE("the default fit finds a yearly season whose harmonics are stronger than its fundamental") {
  const Program program;
  constexpr std::array monthly_levels{40, 20, 90, 30, 20, 110, 30, 10, 80, 40, 30, 150};
  Random random(2);
  std::string table = "id,month,promotion,units\n";
  for (int month = 0; month < 60; ++month) {
    const int promotion = random.uniform(0, 1) < 0.3 ? 1 : 0;
    table += fmt::format("{},{}-{:02},{},{}\n", month + 1, 2016 + month / 12, 1 + month % 12, promotion,
                         monthly_levels.at(month % 12) + 0.5 * month + 5 * promotion + 4 * random.normal());
  }
  program.write("t.csv", table);
  const std::string inputs = GENERATE("--x month", "");
  CHECK_THAT(program.run_successfully("gp fit t.csv --y units --out m.gp " + inputs), mentions("has a yearly season"));
  CHECK_THAT(predict_mean(program, "month,promotion\n2021-08,0\n"), WithinAbs(10 + 0.5 * 67, 10));
  CHECK_THAT(predict_mean(program, "month,promotion\n2021-12,0\n"), WithinAbs(150 + 0.5 * 71, 10));
}

TEST_CASE("the default fit keeps a yearly season beside a stronger weekly cycle") {
  const Program program;
  const auto compute_truth = [](int day) {
    return 10 * std::sin(2 * std::numbers::pi * day / 7) + 5 * std::cos(2 * std::numbers::pi * day / 365.25);
  };
  const NumberColumn dates{.dates = true};
  Random random(3);
  std::string table = "date,y\n";
  for (int day = 0; day < 1200; day += 3)
    table += fmt::format("{},{}\n", dates.text(day), compute_truth(day) + random.normal());
  program.write("t.csv", table);
  program.run_successfully("gp fit t.csv --y y --out m.gp");
  for (const int day : {1461, 1644})
    CHECK_THAT(predict_mean(program, "date\n" + dates.text(day)), WithinAbs(compute_truth(day), 1.5));
}

TEST_CASE("gp fit says why it tried no yearly season") {
  const RegressionProgram program;
  CHECK_THAT(program.run_successfully("gp fit t.csv --y '<b>'"),
             mentions("No yearly season was tried, as the dates span less"));
  CHECK_THAT(program.run_successfully("gp fit t.csv --y '<b>' --noise 1"), mentions("No season was tried, as --noise"));
}

TEST_CASE("gp fit skips row numbers beside another input, unless --x lists them") {
  const Program program;
  program.write("t.csv", "Nr,dose,y\n1,0.5,1\n2,2.5,5\n3,1.5,3\n4,1,2\n");
  CHECK_THAT(program.run_successfully("gp fit t.csv --y y"),
             mentions("y from dose on") && mentions("row numbers: Nr."));
  CHECK(Json::parse(program.run_successfully("gp fit t.csv --y y --x Nr,dose --json"))["x"] ==
        Json::array({"Nr", "dose"}));
  program.write("t.csv", "id,step,y\n1,0,1\n2,1,5\n3,2,3\n4,3,2\n");
  const Json fit = Json::parse(program.run_successfully("gp fit t.csv --y y --json"));
  CHECK(fit["x"] == Json::array({"step"}));
  CHECK(fit["row_numbers"] == Json::array({"id"}));
}

TEST_CASE("gp fit names the inputs that have no effect") {
  const Program program;
  Random random(1);
  std::string table = "used,idle,y\n";
  for (int row = 0; row < 200; ++row) {
    const double used = random.normal();
    table += fmt::format("{},{},{}\n", used, random.normal(), std::sin(2 * used) + 0.1 * random.normal());
  }
  program.write("t.csv", table);
  CHECK_THAT(program.run_successfully("gp fit t.csv --y y"), mentions("no effect: idle."));
}

TEST_CASE("gp fit ranks kernels and keeps the best, which predicts and draws at dates") {
  const RegressionProgram program;
  const Json fit = Json::parse(program.run_successfully(
      "gp fit t.csv --y '<b>' --kernel linear --kernel '{rbf: {}}' --out m.gp --plot m.svg --json"));
  CHECK(fit["x"] == Json::array({"Day"}));
  CHECK(fit["skipped"] == Json::array({"note"}));
  CHECK(fit["ranking"][1]["spec"] == "linear");
  CHECK(fit["log_marginal_likelihood"] > fit["ranking"][1]["log_marginal_likelihood"]);
  CHECK(fit["leave_one_out_error"] < 0.01);
  CHECK_THAT(program.read("m.svg"), mentions("2021-02-") && !mentions("<b>"));

  program.write("at.csv", "day\n2021-02-03 12:00\n04/02/2021\n");
  const Json answer = Json::parse(program.run_successfully("gp predict m.gp at.csv --json"));
  CHECK_THAT(answer["mean"][0].get<double>(), WithinAbs(100 + 10 * std::sin(3.5 / 3), 0.01));
  CHECK_THAT(answer["mean"][1].get<double>(), WithinAbs(100 + 10 * std::sin(4.0 / 3), 0.01));
  CHECK(answer["observation_deviation"][0] > answer["deviation"][0]);
  CHECK_THAT(program.run_successfully("gp predict m.gp --to 2021-03-05 --points 2"),
             mentions("Day,mean,deviation,") && mentions("\n2021-03-05,"));
  const Json draws = Json::parse(program.run_successfully("gp sample m.gp at.csv --draws 2 --json"))["draws"];
  CHECK_THAT(draws[1][1].get<double>(), WithinAbs(answer["mean"][1].get<double>(), 0.05));
  CHECK(program.run_successfully("gp sample --kernel periodic --seed 4") ==
        program.run_successfully("gp sample --kernel periodic --seed 4"));
  CHECK(program.run_successfully("gp sample m.gp --prior") != program.run_successfully("gp sample m.gp"));
}

TEST_CASE("the regression commands refuse bad input, and overwrite no data") {
  const RegressionProgram program;
  program.check_rejects("gp fit t.csv --x dya --y '<b>'", {"no column \"dya\"", "Day"});
  program.check_rejects("gp fit t.csv --x note --y '<b>'", {"t.csv:2:", "\"note\"", "not a finite number"});
  program.check_rejects("gp fit t.csv --y '<b>' --kernel rfb", {"Did you mean \"rbf\""});
  program.check_rejects("gp fit t.csv --y '<b>' --plot ./t.csv", {"--plot", "t.csv"});
  program.write("other.csv", "a\n1\n");
  program.check_rejects("gp fit t.csv --y '<b>' --out other.csv", {"not a GP model"});
  program.check_rejects("gp predict t.csv", {"not a gpdial GP model"});
  program.check_rejects("gp fti", {"Did you mean \"fit\""});
  program.run_successfully("gp fit t.csv --y '<b>' --out m.gp");
  program.check_rejects("gp predict m.gp other.csv", {"no column \"Day\""});
  program.check_rejects("gp predict m.gp --to 7", {"--to must be a date"});
  program.write("typo.csv", "Day,<b>\n2021-02-03,1o1x\n");
  program.check_rejects("gp predict m.gp typo.csv", {"typo.csv:2:"});
  program.check_rejects("gp predict m.gp --plot other.csv", {".svg"});
  program.check_rejects("gp fit t.csv --y '<b>' --inducing 5", {"--method sparse"});
  program.check_rejects("gp fit t.csv --y '<b>' --kernel matern12 --kernel linear --noise 0",
                        {"kernel linear", "interpolated"});
  program.check_rejects("gp sample --out m.gp", {"left as it is"});
  program.write("k.yaml", "rbf\n");
  program.check_rejects("gp sample --kernel k.yaml --out k.yaml", {"--out", "k.yaml"});
}

TEST_CASE("gp predict reads numbers as the fit did, and writes all their digits under distinct names") {
  const Program program;
  program.write("t.csv", "mean;y\n1.000,5;1700000000000,125\n2.000;1700000000001,5\n3.000;1700000000002\n");
  program.run_successfully("gp fit t.csv --y y --kernel matern12 --noise 0 --out m.gp");
  program.write("at.csv", "mean\n2.000\n");
  CHECK_THAT(program.run_successfully("gp predict m.gp at.csv"),
             mentions("input_mean,mean,") && mentions("\n2000,1700000000001.5,"));
  CHECK_THAT(program.run("gp predict m.gp t.csv").err, mentions("error") && !mentions("nan"));
}

TEST_CASE("points between the starts of months fall on the starts of months") {
  const RegressionProgram program;
  CHECK_THAT(program.run_successfully("gp fit t.csv --y '<b>' --out m.gp"), mentions("nor dates: note"));
  CHECK_THAT(program.run_successfully("gp predict m.gp --from 2021-01-01 --to 2021-04-01 --points 4"),
             mentions("\n2021-02-01,") && mentions("\n2021-03-01,"));
}

}  // namespace
}  // namespace gpdial::testing
