// Headless Chromium, driven by the DevTools protocol over a pipe.
#pragma once

#include "tests/app/server/client.hpp"

namespace gpdial::testing {

class Browser {
 public:
  // $GPDIAL_CHROMIUM, or Chromium on PATH. Without either the test fails, and CTest does not run it.
  static std::unique_ptr<Browser> start();

  explicit Browser(const std::string& program);
  ~Browser();

  void open(const WebServer& server);
  // The value of a JavaScript expression in the page.
  Json evaluate(const std::string& expression);
  // The text of each visible element that the selector matches.
  std::vector<std::string> get_texts(const std::string& selector);
  void wait_for_elements(const std::string& selector, std::size_t count = 1);
  // Types into the focused field, and presses Enter.
  void enter(const std::string& text);

  void click(const std::string& selector);
  // The contents of the input field that the selector matches.
  std::string get_input_value(const std::string& selector);

  // Emulates a phone whose screen is `width` CSS pixels wide.
  void set_viewport_width(int width);
  void set_offline(bool offline);
  // Answers the page's requests to /v1/turn instead of the server, as a proxy would, until `stop_intercepting`.
  void intercept_turns(int status) { intercepted_status_ = status; }
  void stop_intercepting() { intercepted_status_ = 0; }
  // Call it before `open`: a page that is already loaded gets the interceptor only after some delay.
  void enable_interception();

  // Uncaught exceptions, and violations of the Content-Security-Policy.
  const std::vector<std::string>& get_page_errors() const { return page_errors_; }

 private:
  // Returns the command's id.
  int send_command(const std::string& method, const Json& parameters);
  Json call(const std::string& method, const Json& parameters = Json::object());

  TemporaryDirectory profile_;
  ChildProcess child_;
  std::string session_;
  int last_command_id_ = 0;
  int intercepted_status_ = 0;
  std::vector<std::string> page_errors_;
};

}  // namespace gpdial::testing
