#include <cstdlib>
#include <cstring>
#include <new>

#include "embed/gpdial.h"
#include "embed/service.hpp"

struct gpdial_bot {
  gpdial::embed::Service service;
};

namespace {

using gpdial::embed::Response;

// A fixed buffer, so that recording an error never allocates.
thread_local char last_error[1024];

gpdial_status record_error(gpdial_status status, const char* cause) {
  std::strncpy(last_error, cause, sizeof last_error - 1);
  return status;
}

// Runs `work` and converts any exception to a status. A gpdial::Error becomes `input_error_status`.
template <class Work>
gpdial_status catch_exceptions(gpdial_status input_error_status, const Work& work) noexcept {
  try {
    return work();
  } catch (const gpdial::embed::ConversationLimitError& error) {
    return record_error(GPDIAL_FULL, error.what());
  } catch (const gpdial::Error& error) {
    return record_error(input_error_status, error.what());
  } catch (const std::bad_alloc&) {
    return record_error(GPDIAL_NO_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return record_error(GPDIAL_INTERNAL_ERROR, error.what());
  } catch (...) {
    return record_error(GPDIAL_INTERNAL_ERROR, "an unknown failure");
  }
}

char* copy_string(const std::string& text) {
  char* result = strdup(text.c_str());
  if (result == nullptr) throw std::bad_alloc();
  return result;
}

}  // namespace

gpdial_status gpdial_open(const char* policy_file, gpdial_bot** bot) {
  return gpdial_open_with_catalogue(policy_file, nullptr, bot);
}

gpdial_status gpdial_open_with_catalogue(const char* policy_file, const char* catalogue, gpdial_bot** bot) {
  if (bot != nullptr) *bot = nullptr;
  if (policy_file == nullptr || bot == nullptr)
    return record_error(GPDIAL_BAD_ARGUMENT, "gpdial_open was given a null pointer");
  return catch_exceptions(GPDIAL_BAD_FILE, [&] {
    gpdial::Agent agent(policy_file, catalogue == nullptr ? "" : catalogue);
    *bot = new gpdial_bot{gpdial::embed::Service(std::move(agent))};  // NOLINT(bugprone-unhandled-exception-at-new)
    return GPDIAL_OK;
  });
}

void gpdial_close(gpdial_bot* bot) { delete bot; }

gpdial_status gpdial_send(gpdial_bot* bot, const char* message, char** reply) {
  if (reply != nullptr) *reply = nullptr;
  if (bot == nullptr || message == nullptr || reply == nullptr)
    return record_error(GPDIAL_BAD_ARGUMENT, "gpdial_send was given a null pointer");
  return catch_exceptions(GPDIAL_BAD_MESSAGE, [&] {
    const Response response = bot->service.handle(message);
    *reply = copy_string(response.body);
    if (response.status == Response::Status::ok) return GPDIAL_OK;
    return record_error(response.status == Response::Status::full ? GPDIAL_FULL : GPDIAL_BAD_MESSAGE, *reply);
  });
}

gpdial_status gpdial_say(gpdial_bot* bot, const char* id, const char* text, char** reply) {
  if (reply != nullptr) *reply = nullptr;
  if (bot == nullptr || id == nullptr || reply == nullptr)
    return record_error(GPDIAL_BAD_ARGUMENT, "gpdial_say was given a null pointer");
  return catch_exceptions(GPDIAL_BAD_MESSAGE, [&] {
    *reply =
        copy_string(bot->service.say(id, text == nullptr ? std::nullopt : std::optional<std::string_view>(text)).text);
    return GPDIAL_OK;
  });
}

void gpdial_free(char* reply) { std::free(reply); }

const char* gpdial_last_error(void) { return last_error; }
