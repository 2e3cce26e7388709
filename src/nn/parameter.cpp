#include "nn/parameter.h"

namespace chainsift {

Parameter::Parameter(size_t rows, size_t cols, size_t fan_in, Random& random)
    : Parameter(rows, cols) {
  const double bound = 1 / std::sqrt(static_cast<double>(fan_in));
  for (float& weight : value.values()) weight = static_cast<float>(random.uniform(-bound, bound));
}

void save_parameters(const Parameters& parameters, Writer& writer) {
  for (const Parameter* parameter : parameters) writer.matrix(parameter->value);
}

void load_parameters(const Parameters& parameters, Reader& reader) {
  for (Parameter* parameter : parameters) {
    Matrix value = reader.matrix();
    Reader::expect(value.rows() == parameter->value.rows() &&
                   value.cols() == parameter->value.cols());
    parameter->value = std::move(value);
  }
}

}  // namespace chainsift
