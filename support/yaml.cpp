#include "support/yaml.hpp"

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>

#include "support/files.hpp"
#include "support/text.hpp"

namespace gpdial {
namespace {

class Converter {
 public:
  explicit Converter(std::string source) : source_(std::make_shared<const std::string>(std::move(source))) {}

  Yaml convert(const YAML::Node& from, int depth) {
    Yaml node = make_node(from.Mark());
    if (depth > max_yaml_depth) node.fail("nested more than {} levels deep", max_yaml_depth);
    if (from.IsScalar()) byte_count_ += from.Scalar().size();
    if (++node_count_ > max_yaml_nodes || byte_count_ > max_yaml_bytes) {
      node.fail("more than {} entries or {} MB once aliases are expanded", max_yaml_nodes, max_yaml_bytes >> 20);
    }
    if (from.IsScalar()) {
      node.kind = Yaml::Kind::scalar;
      node.text = from.Scalar();
    } else if (from.IsSequence()) {
      node.kind = Yaml::Kind::list;
      for (const YAML::Node& child : from) node.children.push_back(convert(child, depth + 1));
    } else if (from.IsMap()) {
      node.kind = Yaml::Kind::map;
      add_entries(node, from, depth + 1);
    }
    return node;
  }

  Yaml make_node(const YAML::Mark& mark) const { return {.source = source_, .line = mark.line + 1}; }

 private:
  void add_entries(Yaml& map, const YAML::Node& from, int depth) {
    std::unordered_map<std::string, int> lines;
    for (const auto& entry : from) {
      const Yaml key = convert(entry.first, depth);
      if (key.kind != Yaml::Kind::scalar) key.fail("a key must be plain text; put it in quotes");
      const auto [earlier, is_new] = lines.emplace(fold(key.text), key.line);
      if (!is_new) key.fail("duplicate key \"{}\", already set on line {}; keep one", key.text, earlier->second);
      Yaml& child = map.children.emplace_back(convert(entry.second, depth));
      child.key = key.text;
      child.line = key.line;
    }
  }

  std::shared_ptr<const std::string> source_;
  int node_count_ = 0;
  std::size_t byte_count_ = 0;
};

// At a comma outside any list, yaml-cpp yields empty documents for ever without moving on. A dry run finds that.
class ProgressCheck final : public YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;

  void OnDocumentStart(Mark mark) override {
    if (mark.pos == last_start_) throw YAML::ParserException(mark, "a stray \",\" or other mark");
    last_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

  int last_start_ = -1;
};

void emit(YAML::Emitter& out, const Yaml& node) {
  const bool flat = std::ranges::all_of(node.children, [](const Yaml& child) { return child.children.empty(); });
  switch (node.kind) {
    case Yaml::Kind::empty: out << YAML::Null; break;
    case Yaml::Kind::scalar: out << node.text; break;
    case Yaml::Kind::list:
      if (flat) out << YAML::Flow;
      out << YAML::BeginSeq;
      for (const Yaml& child : node.children) emit(out, child);
      out << YAML::EndSeq;
      break;
    case Yaml::Kind::map:
      if (node.children.empty()) out << YAML::Flow;
      out << YAML::BeginMap;
      for (const Yaml& child : node.children) emit(out << YAML::Key << child.key << YAML::Value, child);
      out << YAML::EndMap;
      break;
  }
}

std::string describe_node(const Yaml& node) {
  return node.key.empty() ? "this entry" : fmt::format("\"{}\"", node.key);
}

}  // namespace

Yaml Yaml::list(const std::vector<std::string>& texts) {
  Yaml node{.kind = Kind::list};
  for (const std::string& text : texts) node.children.push_back(scalar(text));
  return node;
}

const Yaml* Yaml::find(std::string_view name) const {
  if (kind != Kind::map) return nullptr;
  const std::string folded = fold(name);
  const auto found = std::ranges::find_if(children, [&](const Yaml& child) { return fold(child.key) == folded; });
  return found == children.end() ? nullptr : &*found;
}

Yaml& Yaml::operator[](std::string_view name) {
  if (kind == Kind::empty) kind = Kind::map;
  if (kind != Kind::map) fail("{} holds no keys, so it has no \"{}\"", describe_node(*this), name);
  if (const Yaml* child = find(name)) return children[child - children.data()];
  return children.emplace_back(Yaml{.key = std::string(name), .source = source, .line = line});
}

void Yaml::set(std::string_view name, Yaml value) {
  value.key = name;
  (*this)[name] = std::move(value);
}

void Yaml::erase(std::string_view name) {
  if (const Yaml* child = find(name)) children.erase(children.begin() + (child - children.data()));
}

const std::string& Yaml::as_text() const {
  if (kind == Kind::empty) fail("{} has no value", describe_node(*this));
  if (kind != Kind::scalar) fail("{} must be a single value, not a list or a map", describe_node(*this));
  return text;
}

double Yaml::as_number(double low, double high) const {
  const std::optional<double> number = parse_number(trim(as_text()));
  if (!number) fail("{} must be a number written like 0.15 or 4000, not \"{}\"", describe_node(*this), text);
  if (*number < low || *number > high) {
    fail("{} is {}, out of range: it must be from {} to {}", describe_node(*this), text, low, high);
  }
  return *number;
}

bool Yaml::as_flag() const {
  const std::string word = fold(as_text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail("{} must be true or false, not \"{}\"", describe_node(*this), text);
}

std::vector<std::string> Yaml::as_texts() const {
  if (kind == Kind::scalar) return {text};
  if (kind == Kind::map) fail("{} must be a list, such as [a, b]", describe_node(*this));
  std::vector<std::string> texts(children.size());
  std::ranges::transform(children, texts.begin(), &Yaml::as_text);
  return texts;
}

std::filesystem::path Yaml::as_path() const {
  // Only nodes read from a file have line numbers. Other paths are relative to the working directory.
  if (!source || line == 0) return as_text();
  return std::filesystem::path(*source).parent_path() / as_text();
}

std::string Yaml::format_location() const {
  if (!source) return "";
  return line > 0 ? fmt::format("{}:{}: ", *source, line) : *source + ": ";
}

Yaml parse_yaml(std::string_view text, std::string source) {
  Converter converter(std::move(source));
  std::vector<YAML::Node> documents;
  try {
    const std::string copy(text);
    std::istringstream stream(copy);
    YAML::Parser parser(stream);
    for (ProgressCheck check; parser.HandleNextDocument(check);) {
    }
    documents = YAML::LoadAll(copy);
  } catch (const YAML::DeepRecursion& error) {
    converter.make_node(error.mark).fail("nested more than {} levels deep", max_yaml_depth);
  } catch (const YAML::Exception& error) {
    converter.make_node(error.mark)
        .fail("not valid YAML: {}. Indent with spaces, and quote text that holds \":\" or \",\"", error.msg);
  }
  Yaml root = converter.make_node(YAML::Mark::null_mark());
  for (const YAML::Node& document : documents) {
    if (document.IsNull()) continue;
    if (root.kind != Yaml::Kind::empty)
      converter.make_node(document.Mark()).fail("a second document; remove the \"---\"");
    root = converter.convert(document, 0);
  }
  return root;
}

Yaml read_yaml(const std::filesystem::path& path) {
  std::string text = decode(read_file(path, max_yaml_bytes), path.string());
  // YAML allows a lone carriage return as a line's end, but yaml-cpp does not.
  if (!text.contains('\n')) std::ranges::replace(text, '\r', '\n');
  return parse_yaml(text, path.string());
}

std::string to_text(const Yaml& node, YamlStyle style) {
  YAML::Emitter out;
  if (style == YamlStyle::one_line) out << YAML::Flow;
  emit(out, node);
  return out.c_str();
}

}  // namespace gpdial
