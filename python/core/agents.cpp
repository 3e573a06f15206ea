#include <mutex>

#include "app/jobs/json.hpp"
#include "app/jobs/loaded_policy.hpp"
#include "embed/message.hpp"
#include "python/core/module.hpp"
#include "support/files.hpp"
#include "support/output_guard.hpp"

namespace gpdial::python {
namespace {

using Pairs = std::vector<std::pair<std::string, double>>;

struct PolicyHandle {
  app::LoadedPolicy loaded_policy;
  std::optional<Agent> agent;  // Created lazily, since evaluation does not need it.
  std::once_flag agent_created;

  const Agent& get_agent() {
    std::call_once(agent_created, [&] { agent = loaded_policy.agent(); });
    return agent.value();
  }
};

// Python may call one conversation from several threads at once.
struct LockedConversation {
  auto call(auto method, const auto&... arguments) {
    const GilRelease gil_release;
    const std::lock_guard lock(mutex);
    return (conversation.*method)(arguments...);
  }

  Conversation conversation;
  std::mutex mutex;
};

std::vector<Scored> to_scored(const Pairs& pairs) {
  std::vector<Scored> hypotheses(pairs.size());
  std::ranges::transform(pairs, hypotheses.begin(), [](const auto& pair) { return Scored{pair.first, pair.second}; });
  return hypotheses;
}

void add_policy_handle(nb::module_& module) {
  nb::class_<PolicyHandle>(module, "Loaded")
      .def("__init__",
           [](PolicyHandle* self, const std::string& policy, const nb::bytes& bytes, const std::string& config,
              const std::string& catalogue, const std::vector<std::string>& settings) {
             const std::string_view file(bytes.c_str(), bytes.size());
             const app::PolicyRequest request{policy, config, catalogue, settings};
             const ComputeScope computing;
             new (self) PolicyHandle{
                 file.empty() ? app::LoadedPolicy::load(request)
                              : app::LoadedPolicy::from_file(policies::decode_policy(file, policy), request)};
           })
      .def("encode",
           [](const PolicyHandle& self) {
             const std::string bytes = self.loaded_policy.learned ? self.loaded_policy.encode() : "";
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("schema",
           [](const PolicyHandle& self) { return app::build_turn_schema(*self.loaded_policy.config.domain).dump(); })
      .def(
          "test",
          [](const PolicyHandle& self, std::optional<int> dialogues, std::optional<std::uint64_t> seed, int threads,
             bool outlook) {
            const InterruptibleScope computing;
            return self.loaded_policy.evaluate(dialogues, seed, threads, outlook).dump();
          },
          nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg())
      .def("prepare", [](PolicyHandle& self) { self.get_agent(); }, nb::call_guard<ComputeScope>());
}

void add_reply(nb::module_& module) {
  nb::class_<Reply>(module, "Reply")
      .def_ro("text", &Reply::text)
      .def_ro("act", &Reply::act)
      .def_ro("action", &Reply::action)
      .def_ro("done", &Reply::done)
      .def_ro("ignored", &Reply::ignored)
      .def_prop_ro("item",
                   [](const Reply& self) { return nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(self.item); })
      .def_prop_ro("explanation",
                   [](const Reply& self) {
                     JsonWriter json;
                     embed::write_explanation(json.begin_object(), self.explanation);
                     return nb::module_::import_("json").attr("loads")(json.end_object().take_text());
                   })
      .def("__getstate__",
           [](const Reply& self) {
             return std::tuple(self.text, self.act, self.action, self.done, self.item, self.ignored);
           })
      .def("__setstate__",
           [](Reply* self,
              const std::tuple<std::string, std::string, std::string, bool, Context, std::vector<std::string>>& state) {
             std::apply([&](const auto&... fields) { new (self) Reply{fields...}; }, state);
           })
      .def("__repr__",
           [](const Reply& self) { return nb::str("Reply(act={!r}, text={!r})").format(self.act, self.text); });
}

}  // namespace

void add_agents(nb::module_& module) {
  add_policy_handle(module);
  add_reply(module);
  nb::class_<LockedConversation>(module, "Talk")
      .def("__init__",
           [](LockedConversation* self, PolicyHandle& loaded, std::string_view saved, bool explain) {
             const Agent& agent = loaded.get_agent();
             new (self) LockedConversation{saved.empty() ? Conversation(agent) : Conversation(agent, saved)};
             self->conversation.explain(explain);
           })
      .def("start", [](LockedConversation& self) { return self.call(&Conversation::start); })
      .def("hear", [](LockedConversation& self, std::string_view text) { return self.call(&Conversation::hear, text); })
      .def("hear_texts", [](LockedConversation& self,
                            const Pairs& texts) { return self.call(&Conversation::hear_texts, to_scored(texts)); })
      .def("hear_acts", [](LockedConversation& self,
                           const Pairs& acts) { return self.call(&Conversation::hear_acts, to_scored(acts)); })
      .def("hear_json",
           [](LockedConversation& self, std::string_view json) { return self.call(&Conversation::hear_json, json); })
      .def("set_context",
           [](LockedConversation& self, const Context& context) { self.call(&Conversation::set_context, context); })
      .def("save", [](LockedConversation& self) { return self.call(&Conversation::save); });
  module.def("save_policy", [](const std::string& path, const nb::bytes& bytes) {
    const OutputGuard guard({{"Agent.save", path, ContentKind::policy}});
    write_file(path, {bytes.c_str(), bytes.size()});
  });
}

}  // namespace gpdial::python
