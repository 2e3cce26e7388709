#pragma once

#include <nlohmann/json.hpp>

#include "base/file.h"
#include "nn/parameter.h"
#include "support/files.h"

namespace chainsift {

// One case of what tests/nn/reference.py computed in PyTorch.
inline nlohmann::json torch_reference(const std::string& name) {
  return nlohmann::json::parse(read_file(project_path("tests/nn/reference.json"))).at(name);
}

inline Matrix to_matrix(const nlohmann::json& rows) {
  Matrix matrix(rows.size(), rows.at(0).size());
  for (size_t r = 0; r < matrix.rows(); ++r) {
    for (size_t c = 0; c < matrix.cols(); ++c) matrix(r, c) = rows[r][c];
  }
  return matrix;
}

inline void set_parameters(const Parameters& parameters, const nlohmann::json& reference) {
  for (size_t p = 0; p < parameters.size(); ++p) {
    const std::vector<float> values = reference.at("parameters").at(p);
    ASSERT_EQ(values.size(), parameters[p]->value.values().size());
    std::ranges::copy(values, parameters[p]->value.data());
  }
}

inline void expect_close(const Matrix& found, const Matrix& expected) {
  ASSERT_EQ(found.rows(), expected.rows());
  ASSERT_EQ(found.cols(), expected.cols());
  for (size_t i = 0; i < found.values().size(); ++i) {
    EXPECT_NEAR(found.data()[i], expected.data()[i], 1e-5) << "at value " << i;
  }
}

}  // namespace chainsift
