#pragma once

#include "features/catalogue.h"
#include "nn/scaler.h"

namespace chainsift {

// Another family's rows, logged and standardised: what is passed between neighbours.
class GraphInput : public Family {
 public:
  GraphInput(const std::string& name, Fitting& fitting);
  explicit GraphInput(Reader& reader);

  size_t width() const { return scaler_.width(); }
  const FamilyPtr& unscaled() const { return source_.family; }
  void scale(Matrix& rows) const { scaler_.apply(rows); }

  std::vector<Feature> features() const override { return source_.family->features(); }
  int reach() const override { return source_.family->reach(); }
  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override;
  const Family* source() const override { return source_.family.get(); }
  void save(Writer& writer) const override;

 private:
  NamedFamily source_;
  Scaler scaler_;
};

// An entry of D^-1/2 (A + I) D^-1/2, for two linked accounts or an account and itself.
double convolution_weight(const Graph& graph, AccountId first, AccountId second);

// One round of that convolution over another family's rows.
FamilyPtr convolved(FamilyPtr input);

// XGB-Graph's features: the mean of the neighbours' rows, and the mean of their means.
FamilyPtr fit_neighbour_means(Fitting& fitting);
FamilyPtr load_neighbour_means(Reader& reader);

}  // namespace chainsift
