#include "tests/app/server/browser.hpp"

#include <unistd.h>

namespace gpdial::testing {
namespace {

// The browser reads commands from descriptor 3 and writes to 4. It resolves no names, so it can only reach our server.
std::string build_browser_script(const std::string& program, const TemporaryDirectory& profile) {
  return fmt::format(
      "exec '{}' --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
      "--disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server "
      "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --window-size=1100,800 --remote-debugging-pipe "
      "--user-data-dir='{}' {} about:blank 3<&0 4>&1 </dev/null >/dev/null 2>&1",
      program, (profile / "data").string(), geteuid() == 0 ? "--no-sandbox" : "");
}

}  // namespace

std::unique_ptr<Browser> Browser::start() {
  const ChildProcess search("printenv GPDIAL_CHROMIUM || command -v chromium || command -v google-chrome || echo");
  const std::string program = search.out->read_line();
  if (program.empty()) FAIL("there is no chromium on PATH, and GPDIAL_CHROMIUM is not set");
  return std::make_unique<Browser>(program);
}

Browser::Browser(const std::string& program) : child_(build_browser_script(program, profile_)) {
  const Json target = call("Target.createTarget", {{"url", "about:blank"}}).at("targetId");
  session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}}).at("sessionId");
  call("Runtime.enable");
  call("Log.enable");
  call("Network.enable");
}

// Chromium quits when its pipe closes.
Browser::~Browser() {
  child_.in.reset();
  child_.wait();
}

int Browser::send_command(const std::string& method, const Json& parameters) {
  Json command{{"id", ++last_command_id_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) command["sessionId"] = session_;
  child_.in->send(command.dump() + '\0');
  return last_command_id_;
}

Json Browser::call(const std::string& method, const Json& parameters) {
  constexpr std::string_view html_body_base64 = "PGgxPkJhZCBHYXRld2F5PC9oMT4=";  // <h1>Bad Gateway</h1>
  const int id = send_command(method, parameters);
  for (;;) {
    Json message = Json::parse(child_.out->read_until(std::string(1, '\0')));
    if (message["id"] == id) return message["result"];
    if (message["method"] == "Fetch.requestPaused" && intercepted_status_ == 0) {
      send_command("Fetch.continueRequest", {{"requestId", message["params"]["requestId"]}});
    } else if (message["method"] == "Fetch.requestPaused") {
      send_command("Fetch.fulfillRequest", {{"requestId", message["params"]["requestId"]},
                                            {"responseCode", intercepted_status_},
                                            {"body", html_body_base64}});
    }
    if (message["method"] == "Runtime.exceptionThrown" || message["params"]["entry"]["source"] == "security")
      page_errors_.push_back(message.dump());
  }
}

void Browser::open(const WebServer& server) {
  call("Page.navigate", {{"url", fmt::format("http://127.0.0.1:{}/", server.port)}});
}

Json Browser::evaluate(const std::string& expression) {
  return call("Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}})["result"]["value"];
}

std::vector<std::string> Browser::get_texts(const std::string& selector) {
  const Json found = evaluate(
      fmt::format("[...document.querySelectorAll({})].filter(e => e.getClientRects().length).map(e => e.textContent)",
                  Json(selector).dump()));
  // A page that is still being replaced gives no value.
  return found.is_array() ? found.get<std::vector<std::string>>() : std::vector<std::string>();
}

void Browser::wait_for_elements(const std::string& selector, std::size_t count) {
  const bool shown = wait_until([&] { return get_texts(selector).size() == count; });
  CAPTURE(selector, count, get_texts("body"), page_errors_);
  REQUIRE(shown);
}

void Browser::enter(const std::string& text) {
  call("Input.insertText", {{"text", text}});
  call("Input.dispatchKeyEvent",
       {{"type", "keyDown"}, {"key", "Enter"}, {"text", "\r"}, {"windowsVirtualKeyCode", 13}});
}

void Browser::click(const std::string& selector) {
  evaluate(fmt::format("document.querySelector({}).click()", Json(selector).dump()));
}

std::string Browser::get_input_value(const std::string& selector) {
  return evaluate(fmt::format("document.querySelector({}).value", Json(selector).dump()));
}

void Browser::set_viewport_width(int width) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", 844}, {"deviceScaleFactor", 1}, {"mobile", true}});
}

void Browser::set_offline(bool offline) {
  call("Network.emulateNetworkConditions",
       {{"offline", offline}, {"latency", 0}, {"downloadThroughput", -1}, {"uploadThroughput", -1}});
}

void Browser::enable_interception() {
  call("Fetch.enable", {{"patterns", Json::array({{{"urlPattern", "*/v1/turn"}}})}});
}

}  // namespace gpdial::testing
