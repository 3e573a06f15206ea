/* Usage: c_bot POLICY_FILE */
#include <gpdial/gpdial.h>
#include <stdio.h>

static gpdial_status say(gpdial_bot* bot, const char* text) {
  char* reply = nullptr;
  const gpdial_status status = gpdial_say(bot, "me", text, &reply);
  if (status == GPDIAL_OK) puts(reply);
  gpdial_free(reply);
  return status;
}

int main(int argc, char** argv) {
  char line[1024];
  gpdial_bot* bot = nullptr;
  gpdial_status status = gpdial_open(argc > 1 ? argv[1] : "restaurants.gpd", &bot);
  if (status == GPDIAL_OK) status = say(bot, nullptr);
  while (status == GPDIAL_OK && fgets(line, sizeof line, stdin) != nullptr) status = say(bot, line);
  if (status != GPDIAL_OK) fprintf(stderr, "%s\n", gpdial_last_error());
  gpdial_close(bot);
  return status == GPDIAL_OK ? 0 : 1;
}
