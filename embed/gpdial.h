/* A trained policy inside a program in C, or in any language that can call C. Messages are JSON, in UTF-8. */
#ifndef GPDIAL_H
#define GPDIAL_H

#ifdef __cplusplus
extern "C" {
#endif

#define GPDIAL_C_API __attribute__((visibility("default")))

/* NOLINTBEGIN(readability-identifier-naming): C names. */

/* A policy and its open conversations. It may be used from any number of threads at once. */
typedef struct gpdial_bot gpdial_bot;

typedef enum gpdial_status {
  GPDIAL_OK = 0,
  GPDIAL_BAD_ARGUMENT = 1, /* A pointer that is needed is null. */
  GPDIAL_BAD_FILE = 2,
  GPDIAL_BAD_MESSAGE = 3,
  GPDIAL_FULL = 4, /* Too many conversations are open. */
  GPDIAL_NO_MEMORY = 5,
  GPDIAL_INTERNAL_ERROR = 6
} gpdial_status;

/* NOLINTEND(readability-identifier-naming) */

/* Loads a policy file. On failure *bot is null. */
GPDIAL_C_API gpdial_status gpdial_open(const char* policy_file, gpdial_bot** bot);
/* The same, with a catalogue of the same columns in place of the stored rows. It may be null. */
GPDIAL_C_API gpdial_status gpdial_open_with_catalogue(const char* policy_file, const char* catalogue, gpdial_bot** bot);
GPDIAL_C_API void gpdial_close(gpdial_bot* bot);

/* Takes one message and sets *reply, which the caller passes to gpdial_free. With GPDIAL_BAD_MESSAGE and GPDIAL_FULL
   the reply is an object with "error". With any other failure it is null. */
GPDIAL_C_API gpdial_status gpdial_send(gpdial_bot* bot, const char* message, char** reply);

/* The same for plain text: what the user of conversation `id` typed, and the bot's words. A null `text` starts the
   conversation. On any failure *reply is null. */
GPDIAL_C_API gpdial_status gpdial_say(gpdial_bot* bot, const char* id, const char* text, char** reply);

GPDIAL_C_API void gpdial_free(char* reply);

/* Why this thread's last failed call failed. It lasts until the thread's next failure. */
GPDIAL_C_API const char* gpdial_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
