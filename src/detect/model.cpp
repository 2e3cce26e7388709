#include "detect/model.h"

#include "base/error.h"
#include "base/file.h"
#include "base/sealed.h"

namespace chainsift {
namespace {

constexpr Seal kSeal{"model", 1, "train"};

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
  if (!reader.at_end()) model.reference = Reference::load(reader, model.pipeline);
  Reader::expect(reader.at_end());
  return model;
}

Writer body_of(const Model& model) {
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
  model.reference.save(body);
  return body;
}

}  // namespace

std::string model_bytes(const Model& model) { return kSeal.close(body_of(model).bytes()); }

void save_model(const Model& model, const std::string& path) {
  const Writer body = body_of(model);
  OutputFile file(path);
  file.write(kSeal.header(body.bytes()));
  file.write(body.bytes());
  file.commit();
}

Model parse_model(std::string_view bytes, const std::string& name) {
  const std::string_view body = kSeal.open(bytes, name);
  try {
    return parse_body(body);
  } catch (const Error& error) {
    fail("cannot use the model {}: {}", name, error.what());
  }
}

Model load_model(const std::string& path) { return parse_model(read_file(path), path); }

}  // namespace chainsift
