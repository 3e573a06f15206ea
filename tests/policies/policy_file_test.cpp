#include "policies/policy_file.hpp"

#include "gp/rl/learner.hpp"
#include "tests/catch.hpp"
#include "tests/testing.hpp"

namespace gpdial::policies {
namespace {

PolicyFile read_format_1() { return read_policy(testing::source_path("tests/formats/policy-1.gpd"), Purpose::resume); }

TEST_CASE("a migrated format 1 checkpoint refits to the posterior that was stored with it") {
  const PolicyFile file = read_format_1();
  REQUIRE(file.format_version == 1);
  const Encoder& encoder = file.policy->encoder();
  rl::Learner learner(encoder.layout(), encoder.kernel(), file.options.learner, 19, Random(1));
  Reader checkpoint(file.checkpoint, file.source);
  learner.resume(file.policy->posterior(), file.dialogues, checkpoint);
  CHECK(checkpoint.at_end());
  REQUIRE(std::ssize(learner.episodes()) == file.dialogues);

  const gp::Matrix points = rl::collect_taken_points(encoder.layout(), learner.episodes());
  const auto predict_means = [&](const gp::Posterior& posterior) {
    gp::Vector means(points.cols());
    posterior.basis().evaluate(posterior.mean(), gp::as_queries(points), gp::Scope::absolute, means.data());
    return means;
  };
  const gp::Vector expected = predict_means(file.policy->posterior());
  CHECK(expected.maxCoeff() > expected.minCoeff() + 1);
  CHECK((predict_means(*learner.fit_final_posterior()) - expected).cwiseAbs().maxCoeff() < 1e-6);
}

TEST_CASE("a format 1 file is written as format 2, which reads back unchanged") {
  const std::string bytes = encode_policy(read_format_1());
  const PolicyFile file = decode_policy(bytes, "file", Purpose::resume);
  CHECK(file.format_version == 2);
  CHECK((encode_policy(file) == bytes));
}

TEST_CASE("a file that was trained on another version of a feature group is refused") {
  const std::string group = GENERATE("dialogue", "action.slot");
  std::string payload(decode_container(policy_file_kind, encode_policy(read_format_1()), "file"));
  Writer entry;
  entry.put(group);
  entry.put(1);
  const std::size_t offset = payload.find(entry.bytes());
  REQUIRE(offset != std::string::npos);
  payload[offset + entry.bytes().size() - sizeof(int)] = 7;
  CHECK_THROWS_WITH(decode_policy(encode_container(policy_file_kind, payload), "old.gpd"),
                    mentions("old.gpd was trained on version 7 of the feature group \"" + group + '"'));
}

}  // namespace
}  // namespace gpdial::policies
