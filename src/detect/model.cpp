#include "detect/model.h"

#include <absl/crc/crc32c.h>

#include "base/error.h"
#include "base/file.h"

namespace chainsift {
namespace {

// A file is the magic, the format's version, a CRC-32C of the body, and the body.
constexpr std::string_view kMagic = "chainsift model\n";
constexpr uint32_t kFormatVersion = 1;
constexpr size_t kHeaderSize = kMagic.size() + 2 * sizeof(uint32_t);

uint32_t checksum(std::string_view body) { return uint32_t{absl::ComputeCrc32c(body)}; }

Model parse_body(std::string_view body) {
  Reader reader(body);
  Model model{.method = reader.text()};
  for (auto left = reader.value<uint32_t>(); left > 0; --left) {
    std::string name = reader.text();
    model.recipe.emplace_back(std::move(name), reader.text());
  }
  model.basis = Basis::load(reader);
  model.pipeline = Pipeline::load(reader);
  model.calibration = Calibration::load(reader);
  Reader::expect(reader.at_end());
  return model;
}

}  // namespace

std::string model_bytes(const Model& model) {
  Writer body;
  body.text(model.method);
  body.value<uint32_t>(model.recipe.size());
  for (const auto& [name, value] : model.recipe) {
    body.text(name);
    body.text(value);
  }
  model.basis.save(body);
  model.pipeline.save(body);
  model.calibration.save(body);
  Writer header;
  header.value(kFormatVersion);
  header.value(checksum(body.bytes()));
  return std::string(kMagic) + header.bytes() + body.bytes();
}

void save_model(const Model& model, const std::string& path) {
  write_file(path, model_bytes(model));
}

Model parse_model(std::string_view bytes, const std::string& name) {
  if (bytes.size() < kHeaderSize || !bytes.starts_with(kMagic)) {
    fail("{} is not a chainsift model, or is damaged. `chainsift train` writes one", name);
  }
  Reader header(bytes.substr(kMagic.size()));
  if (const auto version = header.value<uint32_t>(); version > kFormatVersion) {
    fail(
        "{} is a model of format {}, newer than the {} that this chainsift reads. Upgrade "
        "chainsift",
        name, version, kFormatVersion);
  } else if (version == 0 || header.value<uint32_t>() != checksum(bytes.substr(kHeaderSize))) {
    fail("{} is damaged: its checksum does not match. Copy it again, or train again", name);
  }
  try {
    return parse_body(bytes.substr(kHeaderSize));
  } catch (const Error& error) {
    fail("cannot use the model {}: {}", name, error.what());
  }
}

Model load_model(const std::string& path) { return parse_model(read_file(path), path); }

}  // namespace chainsift
