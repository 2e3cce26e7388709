#include "features/describer.h"

#include "features/telling.h"

namespace chainsift {
namespace {

std::string for_side(std::string_view text, size_t side) {
  std::string chosen(text);
  for (size_t open = 0; (open = chosen.find('[')) != std::string::npos;) {
    const size_t bar = chosen.find('|', open);
    const size_t close = chosen.find(']', bar);
    chosen.replace(open, close + 1 - open,
                   side == 0 ? chosen.substr(open + 1, bar - open - 1)
                             : chosen.substr(bar + 1, close - bar - 1));
  }
  return chosen;
}

}  // namespace

void Describer::list(std::string_view name, std::string_view words) {
  const std::string told = for_side(words, side_);
  features_->push_back(
      {for_side(name, side_), meaning_of(told), told, for_side(if_missing_, side_)});
}

}  // namespace chainsift
