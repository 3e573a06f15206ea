#include "support/files.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "support/binary.hpp"
#include "support/bytes.hpp"
#include "support/error.hpp"
#include "tests/catch.hpp"
#include "tests/testing.hpp"

namespace gpdial {
namespace {

namespace fs = std::filesystem;

constexpr FileKind example_kind{"EXAMPLE\n", 3, "example"};

std::ptrdiff_t count_entries(const testing::TemporaryDirectory& directory) {
  return std::distance(fs::directory_iterator(directory / ""), {});
}

// During its lifetime, writes past 1,000 bytes fail as they do on a full disk.
class FileSizeLimit {
 public:
  FileSizeLimit() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &saved_limit_);
    const rlimit small{1000, saved_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &saved_limit_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit saved_limit_{};
};

TEST_CASE("writing replaces a file in one step, keeps its permissions and leaves nothing else") {
  const testing::TemporaryDirectory directory;
  const fs::path path = directory.write("f", "old");
  const fs::perms permissions = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, permissions);
  std::ifstream opened_before(path);
  write_file(path, "new");
  std::string seen;
  opened_before >> seen;
  CHECK(seen == "old");
  CHECK(read_file(path, 10) == "new");
  CHECK(fs::status(path).permissions() == permissions);
  CHECK(count_entries(directory) == 1);
}

TEST_CASE("a write that fails half way leaves the old file whole") {
  const testing::TemporaryDirectory directory;
  const fs::path path = directory.write("f", "old");
  const auto overfill = [&] {
    const FileSizeLimit disk;
    write_file(path, std::string(5000, 'x'));
  };
  CHECK_THROWS_WITH(overfill(), mentions("cannot write " + path.string()));
  CHECK(read_file(path, 10) == "old");
  CHECK(count_entries(directory) == 1);
}

TEST_CASE("writing follows a link, whether or not its target exists yet") {
  const testing::TemporaryDirectory directory;
  if (GENERATE(true, false)) directory.write("target", "old");
  fs::create_symlink("target", directory / "link");
  write_file(directory / "link", "new");
  CHECK(fs::is_symlink(directory / "link"));
  CHECK(read_file(directory / "target", 10) == "new");
}

TEST_CASE("a pipe is written in place and read to its end") {
  const testing::TemporaryDirectory directory;
  const fs::path path = directory / "pipe";
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  const std::string bytes(200'000, 'x');
  const std::jthread writer([&] { write_file(path, bytes); });
  CHECK(read_file(path, bytes.size()).size() == bytes.size());
  CHECK(fs::is_fifo(path));
}

TEST_CASE("checking a path finds what would stop a write, and changes nothing") {
  const testing::TemporaryDirectory directory;
  check_writable(directory / "new");
  CHECK(count_entries(directory) == 0);
  CHECK_THROWS_WITH(check_writable(directory / "absent/f"), mentions("No such file"));
  CHECK_THROWS_WITH(check_writable(directory / ""), mentions("Is a directory"));
  CHECK_THROWS_WITH(check_writable(directory.write("file", "") / "f"), mentions("Not a directory"));
  CHECK_THROWS_WITH(check_writable(""), mentions("empty"));
  fs::create_symlink("loop", directory / "loop");
  CHECK_THROWS_WITH(check_writable(directory / "loop"), mentions("cannot write"));
}

TEST_CASE("reading refuses a missing file, a directory, and one byte past the limit") {
  const testing::TemporaryDirectory directory;
  const fs::path path = directory.write("f", "12345");
  CHECK(read_file(path, 5) == "12345");
  CHECK_THROWS_WITH(read_file(path, 4), mentions("larger than the limit"));
  CHECK_THROWS_WITH(read_file(directory / "absent", 5), mentions("cannot read"));
  CHECK_THROWS_WITH(read_file(directory / "", 1 << 20), mentions("Is a directory"));
}

TEST_CASE("numbers are stored little-endian, and lists after a 64-bit count") {
  Writer out;
  out.put<std::uint16_t>(0x0102);
  out.put("ab");
  CHECK(out.bytes() == std::string("\2\1\2\0\0\0\0\0\0\0ab", 12));
  Reader in(out.bytes(), "f");
  CHECK(in.get<std::uint16_t>() == 0x0102);
  CHECK(in.text() == "ab");
  CHECK(in.at_end());
  CHECK_THROWS_WITH(in.get<char>(), mentions("f is damaged"));
}

TEST_CASE("a reader refuses a count that the bytes cannot fill, and a value out of range") {
  Writer out;
  out.put(GENERATE(std::uint64_t{2}, std::uint64_t{1} << 61, ~std::uint64_t{0}));
  out.put(1.0);
  CHECK_THROWS_AS(Reader(out.bytes(), "f").list<double>(), Error);
  CHECK_THROWS_WITH(Reader(out.bytes(), "f").get<std::uint64_t>(0, 1),
                    mentions("at byte 0") && mentions("expected 0 to 1"));
}

TEST_CASE("base64 is URL-safe and unpadded, and only its canonical form decodes") {
  for (const auto& [bytes, text] :
       {std::pair("", ""), {"f", "Zg"}, {"fo", "Zm8"}, {"foo", "Zm9v"}, {"\xfb\xff", "-_8"}}) {
    CHECK(to_base64(bytes) == text);
    CHECK(from_base64(text) == bytes);
  }
  for (const char* text : {"Z", "Zh", "Zg==", "+/8", "Zm 9v", "Zm9\xff"}) CHECK_FALSE(from_base64(text));
}

TEST_CASE("each bundled file equals its source file") {
  REQUIRE_FALSE(bundled_files().empty());
  for (const auto& [path, bytes] : bundled_files()) {
    CHECK(bytes == read_file(testing::source_path("configs" + std::string(path.substr(path.find('/')))), 1 << 20));
  }
}

TEST_CASE("a container that is truncated, extended or altered at any bit is refused") {
  const std::string bytes = encode_container(example_kind, "some payload");
  CHECK(decode_container(example_kind, bytes, "f") == "some payload");
  CHECK_THROWS_WITH(decode_container(example_kind, bytes + '\0', "f"), mentions("altered"));
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    CAPTURE(offset);
    CHECK_THROWS_WITH(decode_container(example_kind, bytes.substr(0, offset), "f"),
                      mentions(offset == 0 ? "empty" : "cut short"));
    for (int bit = 0; bit < 8; ++bit) {
      std::string altered = bytes;
      altered[offset] ^= 1 << bit;
      CHECK_THROWS_AS(decode_container(example_kind, altered, "f"), Error);
    }
  }
}

TEST_CASE("a file of another kind or version is named as such") {
  CHECK_THROWS_WITH(decode_container(example_kind, "domain: restaurants", "f"), mentions("f is not a gpdial example"));
  CHECK_THROWS_WITH(
      decode_container(example_kind, encode_container({example_kind.magic, 4, example_kind.name}, ""), "f"),
      mentions("format version 4"));
}

}  // namespace
}  // namespace gpdial
