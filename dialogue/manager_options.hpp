#pragma once

#include <span>

#include "dialogue/context.hpp"

namespace gpdial::dialogue {

// Likelihood ratios P(act | the user said it) / P(act | NLU error), relative to a new value for an empty slot.
struct BayesOptions {
  double sharpness = 1.2;   // The exponent applied to NLU scores.
  double distrust = 0;      // The minimum score of the null hypothesis.
  double miss = 0.5;        // The null hypothesis: no entry of the N-best list is correct.
  double answer = 3;        // An answer to the system's question.
  double agreement = 8;     // The maximum for a repetition of a believed value.
  double change = 0.15;     // An unprompted change of value.
  double correction = 0.6;  // A change to a value that the system has just said.
  double odd = 0.1;         // An act that is unexpected in this state, such as affirm() after no question.
  double unstocked = 0.15;  // A value that no row has.
  double overlook = 0.1;    // The probability that a user ignores a wrong value in an offer.
  double query = 0.8;       // The probability that confirm(slot=value) implies that constraint.

  struct Parameter {
    std::string_view name;
    double BayesOptions::* field;
    double low;
    double high;
  };
  static std::span<const Parameter> parameters() {
    static constexpr Parameter all[] = {
        {"sharpness", &BayesOptions::sharpness, 0.1, 10},
        {"distrust", &BayesOptions::distrust, 0, 0.9},
        {"miss", &BayesOptions::miss, 1e-3, 1e3},
        {"answer", &BayesOptions::answer, 1e-3, 1e3},
        {"agreement", &BayesOptions::agreement, 1e-3, 1e3},
        {"change", &BayesOptions::change, 1e-3, 1e3},
        {"correction", &BayesOptions::correction, 1e-3, 1e3},
        {"odd", &BayesOptions::odd, 1e-3, 1},
        {"unstocked", &BayesOptions::unstocked, 1e-3, 1e3},
        {"overlook", &BayesOptions::overlook, 1e-3, 1},
        {"query", &BayesOptions::query, 0, 1},
    };
    return all;
  }
  void read(Settings& settings) {
    for (const auto& [name, field, low, high] : parameters()) settings.number(name, this->*field, low, high);
  }
};

enum class ActionSpaceKind { standard, benchmark };

struct ManagerOptions {
  ActionSpaceKind rules = ActionSpaceKind::standard;
  bool masks = true;  // Only the benchmark action space reads this.
  std::string tracker = "bayes";
  BayesOptions bayes;
  ContextSchema context;
};

}  // namespace gpdial::dialogue
