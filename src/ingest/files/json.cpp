#include <absl/strings/ascii.h>
#include <simdjson.h>

#include <algorithm>

#include "base/error.h"
#include "ingest/files/reserve.h"
#include "ingest/files/tree.h"

namespace chainsift {
namespace {

namespace json = simdjson::ondemand;

constexpr size_t kMaxDocumentBytes = size_t{1} << 30;

struct TooDeep {};

class TreeBuilder {
 public:
  explicit TreeBuilder(size_t text_bytes, int max_depth = kMaxNesting) : max_depth_(max_depth) {
    constexpr size_t kBytesPerNode = 16;  // Fewer than exports have.
    reserve_in_huge_pages(nodes_, text_bytes / kBytesPerNode);
  }

  const Node& build(json::value document) {
    nodes_.clear();
    add("", document, 0);
    return nodes_.front();
  }

 private:
  void add(std::string_view key, json::value value, int depth) {
    if (depth > max_depth_) throw TooDeep();
    const size_t at = nodes_.size();
    const std::string_view token = value.raw_json_token();
    nodes_.push_back({.key = key});
    if (token.starts_with('{')) {
      nodes_[at].type = Node::kObject;
      for (json::field field : value.get_object()) {
        add(field.escaped_key(), field.value(), depth + 1);
      }
    } else if (token.starts_with('[')) {
      nodes_[at].type = Node::kList;
      for (auto item : value.get_array()) add("", item.value(), depth + 1);
    } else {
      std::string_view text = token;
      while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
      if (text == "null") return;
      if (text.size() > 1 && text.front() == '"') {
        text = text.find('\\') == std::string_view::npos
                   ? text.substr(1, text.size() - 2)
                   : std::string_view(unescaped_.emplace_back(value.get_string(true).value()));
      } else if (text.empty() || (!absl::ascii_isalnum(text[0]) && text[0] != '-')) {
        throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
      }
      nodes_[at].type = Node::kScalar;
      nodes_[at].text = text;
    }
    nodes_[at].span = nodes_.size() - at;
  }

  int max_depth_;
  std::vector<Node> nodes_;
  TextStore unescaped_;
};

void feed(Chunk& chunk, const std::string& file, DocumentSink& sink) {
  std::string& text = chunk.text;
  const size_t size = absl::StripTrailingAsciiWhitespace(text).size();
  text.resize(size);
  text.append(simdjson::SIMDJSON_PADDING, ' ');
  const auto refuse = [&](size_t offset, std::string_view problem) {
    fail("{}, from line {}: {}", file,
         chunk.first_row + std::count(text.data(), text.data() + std::min(offset, size), '\n'),
         problem);
  };
  constexpr std::string_view kBroken = "the JSON is cut off or malformed; save it again";
  if (!simdjson::validate_utf8(text.data(), size)) refuse(0, "the JSON is not in UTF-8");

  TreeBuilder builder(size);
  size_t start = 0;
  try {
    json::parser parser;
#ifdef SIMDJSON_THREADS_ENABLED
    parser.threaded = false;
#endif
    json::document_stream documents = parser.iterate_many(text.data(), size, size);
    size_t end = 0;
    for (auto at = documents.begin(); at != documents.end(); ++at) {
      json::document_reference document = *at;
      start = at.current_index();
      try {
        sink.take(builder.build(document.get_value()));
      } catch (const simdjson::simdjson_error&) {
        const auto place = document.current_location();
        if (place.error() == simdjson::SUCCESS) start = place.value_unsafe() - text.data();
        throw;
      }
      const auto next = document.current_location();
      end = next.error() == simdjson::SUCCESS ? next.value_unsafe() - text.data() : SIZE_MAX;
    }
    if (size > 0 && (end == 0 || documents.truncated_bytes() > 0)) {
      refuse(end == 0 ? 0 : size - documents.truncated_bytes(), kBroken);
    }
  } catch (const simdjson::simdjson_error&) {
    refuse(start, kBroken);
  } catch (const TooDeep&) {
    refuse(start, fmt::format("the JSON is nested deeper than the limit of {}", kMaxNesting));
  }
  sink.finish();
}

// Whether the first line is a whole object, and another starts the next.
bool is_json_lines(InputFile& input) {
  for (size_t size = 1 << 16; size <= kMaxRowBytes; size *= 4) {
    const std::string_view head = input.peek(size);
    const std::string_view text = absl::StripLeadingAsciiWhitespace(head);
    const size_t end = text.find('\n');
    if (!text.starts_with('{')) return false;
    if (end != std::string_view::npos) {
      return absl::StripTrailingAsciiWhitespace(text.substr(0, end)).ends_with('}') &&
             absl::StripLeadingAsciiWhitespace(text.substr(end)).starts_with('{');
    }
    if (head.size() < size) break;
  }
  return false;
}

// Blanks the comments and requests of a saved exchange with a node, and the marks of its replies.
void keep_replies(std::string& text) {
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find('\n', at), text.size());
    const std::string_view line = std::string_view(text).substr(at, end - at);
    if (line.starts_with("//") || line.starts_with(">>")) std::fill_n(&text[at], end - at, ' ');
    if (line.starts_with("<<")) std::fill_n(&text[at], 2, ' ');
    at = end + 1;
  }
}

}  // namespace

std::shared_ptr<const Node> parse_json(std::string text) {
  constexpr int kDeepest = 2100;  // A tree of 1,024 calls, each an object in a list.
  const size_t size = text.size();
  const auto owner = std::make_shared<std::pair<std::string, TreeBuilder>>(
      std::move(text.append(simdjson::SIMDJSON_PADDING, ' ')), TreeBuilder(size, kDeepest));
  try {
    json::parser parser;
    if (parser.allocate(size, kDeepest + 2) != simdjson::SUCCESS) return nullptr;
    json::document document = parser.iterate(owner->first.data(), size, owner->first.size());
    const Node& root = owner->second.build(document.get_value());
    return document.at_end() ? std::shared_ptr<const Node>(owner, &root) : nullptr;
  } catch (const simdjson::simdjson_error&) {
    return nullptr;
  } catch (const TooDeep&) {
    return nullptr;
  }
}

void read_documents(InputFile& input,
                    const std::function<void(uint64_t, const FeedDocuments&)>& work) {
  const auto take = [&](Chunk& chunk) {
    work(chunk.first_row, [&](DocumentSink& sink) { feed(chunk, input.name(), sink); });
  };
  if (is_json_lines(input)) {
    const auto whole_lines = [](const Chunk& chunk) {
      Cut cut;
      for (size_t end = 0; (end = chunk.text.find('\n', end)) != std::string::npos; ++cut.rows) {
        cut.bytes = ++end;
      }
      return cut;
    };
    input.read_chunks(1, whole_lines, take);
    return;
  }
  Chunk all{input.read_all(kMaxDocumentBytes, "write it as JSON lines"), 1, true};
  if (absl::StripLeadingAsciiWhitespace(all.text).substr(0, 1).find_first_of("/>") == 0)
    keep_replies(all.text);
  take(all);
}

}  // namespace chainsift
