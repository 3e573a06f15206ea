#include "embed/service.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "embed/message.hpp"
#include "embed/session.hpp"

namespace gpdial::embed {
namespace {

using Clock = std::chrono::steady_clock;
using Status = Response::Status;

// How long a dialogue that has said goodbye waits for its `success`.
constexpr std::chrono::seconds label_timeout{300};

struct TurnResult {
  Reply reply;
  bool is_new_conversation = false;  // The message was a user turn without `start`, and its id had no open dialogue.
};

JsonWriter& write_id(JsonWriter& out, std::string_view key, const Message& message) {
  if (!message.id) return out;
  return message.has_numeric_id ? out.add_raw(key, *message.id) : out.add_string(key, *message.id);
}

Response make_error_response(Status status, const Message& message, std::string_view cause) {
  JsonWriter out;
  return {status, write_id(out.begin_object(), "id", message).add_string("error", cause).end_object().take_text()};
}

// Parses `json` with `read` and passes the message to `answer`. An Error becomes an error response.
template <class Answer>
Response respond(std::string_view json, void (*read)(std::string_view, Message&), const Answer& answer) {
  if (json.size() > max_message_bytes) {
    return make_error_response(Status::too_large, {},
                               fmt::format("the message is larger than the limit of {} bytes", max_message_bytes));
  }
  Message message;
  try {
    read(json, message);
    JsonWriter out;
    answer(message, out);
    return {Status::ok, out.take_text()};
  } catch (const ConversationLimitError& error) {
    return make_error_response(Status::full, message, error.what());
  } catch (const Error& error) {
    return make_error_response(Status::bad_request, message, error.what());
  }
}

}  // namespace

class Service::Impl {
 public:
  Impl(Agent first, ServiceOptions options) : agent_(std::move(first)), options_(std::move(options)) {}

  Agent get_agent() const {
    const std::lock_guard lock(agent_mutex_);
    std::shared_ptr<const Bot> successor = agent_.bot().get_successor();
    return successor ? Agent(std::move(successor)) : agent_;
  }
  void replace_agent(const Agent& next) {
    std::unique_lock lock(agent_mutex_);
    const Agent previous = std::exchange(agent_, next);
    lock.unlock();
    // The first export indexes the catalogue, which must not happen while a shard is locked.
    if (size_ > 0) previous.bot().export_state("");
    const bool domain_changed = !next.bot().can_take_over(previous.bot());
    close_if([&](Entry& entry) {
      entry.session.rebind_agent(next);
      const Bot& bot = entry.session.get_bot();
      return domain_changed && !next.bot().can_take_over(bot) && !previous.bot().can_take_over(bot);
    });
  }
  std::size_t size() const { return size_; }

  TurnResult process_message(const Message& message) {
    const Clock::time_point now = Clock::now();
    // The embedding program need not call expire().
    if (now > next_sweep_.load() && next_sweep_.exchange(now + get_sweep_interval()) < now) expire(now);
    // At the limit, finished dialogues are evicted. The scan is rate-limited to a twentieth of the time.
    if (size_ >= options_.max_conversations && now > next_eviction_.load() &&
        next_eviction_.exchange(Clock::time_point::max()) < now) {
      close_if([](const Entry& entry) { return entry.session.is_over(); });
      next_eviction_ = now + 20 * (Clock::now() - now);
    }
    Shard& shard = shards_[std::hash<std::string>()(*message.id) % shards_.size()];
    const std::lock_guard lock(shard.mutex);
    // Read under the shard's lock, so that no session takes an agent that replace_agent has already released.
    const Agent newest = get_agent();
    auto found = shard.entries.find(*message.id);
    const bool is_known = found != shard.entries.end();
    if (is_known && is_idle(found->second, now)) found->second.session.close(std::nullopt, options_.log);
    if (message.success && options_.log && message.input == Message::Input::none &&
        !(is_known && found->second.session.can_label())) {
      fail("success has no dialogue to label: this id has none, or it has expired or been closed with end");
    }
    TurnResult result{.is_new_conversation = message.input != Message::Input::none && !message.start &&
                                             !(is_known && found->second.session.is_open())};
    // The slot is reserved before the turn, because a turn that finishes its dialogue is logged at once.
    if (!is_known) {
      if (size_++ >= options_.max_conversations && !message.end) {
        --size_;
        throw ConversationLimitError(
            fmt::format("{} conversations are open, which is the limit: try again later", options_.max_conversations));
      }
      found = shard.entries.emplace(*message.id, Entry{Session(newest, "")}).first;
    }
    try {
      result.reply = found->second.session.process_message(message, newest, options_.log);
    } catch (...) {
      if (!is_known) {
        shard.entries.erase(found);
        --size_;
      }
      throw;
    }
    found->second.last_used = now;
    if (message.end) {
      found->second.session.close(message.success, options_.log);
      shard.entries.erase(found);
      --size_;
    }
    return result;
  }

  void expire(Clock::time_point now) {
    close_if([&](const Entry& entry) { return is_idle(entry, now); });
  }

  template <class Predicate>
  void close_if(const Predicate& predicate) {
    for (Shard& shard : shards_) {
      const std::lock_guard lock(shard.mutex);
      for (auto entry = shard.entries.begin(); entry != shard.entries.end();) {
        if (!predicate(entry->second)) {
          ++entry;
          continue;
        }
        entry->second.session.close(std::nullopt, options_.log);
        entry = shard.entries.erase(entry);
        --size_;
      }
    }
  }

 private:
  struct Entry {
    Session session;
    Clock::time_point last_used;
  };
  // A turn takes microseconds, so it holds its shard's mutex throughout.
  struct Shard {
    std::mutex mutex;
    std::unordered_map<std::string, Entry> entries;
  };

  bool is_idle(const Entry& entry, Clock::time_point now) const {
    return now - entry.last_used >
           (entry.session.is_over() ? std::min(options_.idle_time, label_timeout) : options_.idle_time);
  }
  Clock::duration get_sweep_interval() const {
    return std::clamp<Clock::duration>(options_.idle_time, std::chrono::seconds(1), std::chrono::minutes(1));
  }

  mutable std::mutex agent_mutex_;
  Agent agent_;
  ServiceOptions options_;
  std::array<Shard, 256> shards_;
  std::atomic<std::size_t> size_ = 0;
  std::atomic<Clock::time_point> next_sweep_ = Clock::now();
  std::atomic<Clock::time_point> next_eviction_ = Clock::now();
};

Service::Service(Agent agent, ServiceOptions options)
    : impl_(std::make_unique<Impl>(std::move(agent), std::move(options))) {}

Service::~Service() {
  impl_->close_if([](const auto&) { return true; });
}

Response Service::handle(std::string_view json) {
  return respond(json, read_message, [&](const Message& message, JsonWriter& out) {
    write_id(out.begin_object(), "id", message);
    Reply reply;
    if (message.stateless) {
      const Agent agent = impl_->get_agent();
      Session session(agent, message.state.empty() || message.start ? "" : agent.bot().import_state(message.state));
      reply = session.process_message(message, agent, nullptr);
      if (message.end) out.add_raw("state", "null");
      if (!message.end) out.add_string("state", session.export_state());
    } else {
      TurnResult result = impl_->process_message(message);
      reply = std::move(result.reply);
      if (result.is_new_conversation) out.add_bool("new_conversation", true);
    }
    if (message.end && reply.act.empty()) reply = impl_->get_agent().bot().build_farewell();
    reply.done |= message.end;
    write_reply(out, reply, message.explain);
    out.end_object();
  });
}

Response Service::handle_webhook(std::string_view json, bool stream) {
  Response response = respond(json, read_webhook, [&](const Message& message, JsonWriter& out) {
    const Reply reply = impl_->process_message(message).reply;
    if (!stream) out.begin_array();
    write_id(out.begin_object(), "recipient_id", message).add_string("text", reply.text).end_object();
    if (!stream) out.end_array();
  });
  if (stream && response.status == Status::ok) response.body += '\n';
  return response;
}

Reply Service::say(std::string_view id, std::optional<std::string_view> text) {
  if (id.empty() || id.size() > max_id_bytes) fail("id must have from 1 to {} bytes", max_id_bytes);
  Message message{.id = std::string(id), .start = !text};
  if (text) {
    message.input = Message::Input::text;
    message.hypotheses = {{std::string(*text)}};
  }
  return impl_->process_message(message).reply;
}

void Service::replace_agent(const Agent& agent) { impl_->replace_agent(agent); }

void Service::expire(Clock::time_point now) { impl_->expire(now); }

std::size_t Service::conversations() const { return impl_->size(); }

}  // namespace gpdial::embed
