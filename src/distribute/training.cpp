#include "distribute/training.h"

#include <mutex>

#include "base/caller.h"
#include "base/error.h"
#include "base/text.h"
#include "detect/trainer.h"
#include "distribute/outlook.h"
#include "distribute/sampling.h"
#include "features/nearby_labels.h"

namespace chainsift::distribute {
namespace {

// Gives the trainer the rows that it asks for, by running steps on the cluster.
class RowFetcher {
 public:
  // `ids` are those of the specimen's accounts.
  RowFetcher(Driver& driver, const Ledger& specimen, std::vector<GlobalId> ids)
      : driver_(driver), specimen_(specimen), ids_(std::move(ids)) {}

  // These need no labels, so they are fetched together.
  void expect(NamedFamily family) { label_free_.push_back(std::move(family)); }

  Matrix rows(const FamilyPtr& family, std::span<const AccountId> accounts) {
    const std::scoped_lock lock(mutex_);
    Rows& rows = fetched_[family];
    const auto is_fetched = [&](AccountId account) { return rows.contains(ids_[account]); };
    if (!std::ranges::all_of(accounts, is_fetched)) {
      for (const AccountId account : accounts) asked_.insert(ids_[account]);
      const auto* labels = dynamic_cast<const NearbyLabels*>(family.get());
      labels != nullptr ? fetch_nearby(family, *labels) : fetch_label_free();
    }
    Matrix values(accounts.size(), family->features().size());
    for (size_t i = 0; i < accounts.size(); ++i) {
      std::ranges::copy(rows.at(ids_[accounts[i]]), values.row(i).begin());
    }
    return values;
  }

 private:
  using Rows = absl::flat_hash_map<GlobalId, std::vector<float>>;

  void fetch_label_free() { fetch(driver_.orders(Stage::kDescribe), label_free_); }

  // Each holdout spreads its own labels. Its held-out accounts were asked about for the whole set.
  void fetch_nearby(const FamilyPtr& family, const NearbyLabels& labels) {
    Orders orders = driver_.orders(Stage::kSpread);
    orders.lanes = true;
    for (const auto& [address, abnormal] : labels.classes()) {
      orders.known.push_back(
          known_account(ids_[specimen_.find(address).value()], address, abnormal));
    }
    for (orders.round = 0; orders.round < kRounds && spread_ != family; ++orders.round) {
      driver_.run(orders);
    }
    spread_ = family;
    orders.stage = Stage::kDescribeLabels;
    fetch(std::move(orders), {{"nearby-labels", family}});
  }

  void fetch(Orders orders, const std::vector<NamedFamily>& families) {
    const Rows& known = fetched_[families.front().family];
    std::ranges::copy_if(asked_, std::back_inserter(orders.accounts),
                         [&](GlobalId id) { return !known.contains(id); });
    Writer saved;
    for (const NamedFamily& named : families) named.save(saved);
    orders.model = saved.bytes();
    Post(orders.partitions, 0, driver_.run(orders))
        .read_entries(kReport, [&](GlobalId id, Unpacker& in) {
          for (const NamedFamily& named : families) fetched_[named.family][id] = in.array<float>();
        });
  }

  Driver& driver_;
  const Ledger& specimen_;
  std::vector<GlobalId> ids_;
  std::vector<NamedFamily> label_free_;
  std::mutex mutex_;
  std::set<GlobalId> asked_;
  std::map<FamilyPtr, Rows> fetched_;
  FamilyPtr spread_;  // Whose labels the partitions' letters are about.
};

// Runs the rounds that need no labels. Gives the labelled accounts, and brings the tally up to date
// for the asset that was chosen.
std::vector<SampledAccount> run_rounds(Driver& driver, Tally& tally) {
  std::vector<GlobalId> ids;
  for (const std::optional<GlobalId>& id : tally.found) {
    if (id) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  std::vector<SampledAccount> labelled;
  for (uint32_t round = 0; round < kRounds; ++round) {
    Orders orders = driver.orders(Stage::kRound, round);
    if (round == 1) orders.accounts = ids;
    const std::vector<Letter> reports = driver.run(orders);
    if (round == 0) tally = Tally(tally.chain, 0, reports);
    if (round == 1) labelled = read_sampled(reports, orders.partitions);
  }
  return labelled;
}

Sample sample_for(Driver& driver, const TrainRequest& request,
                  std::span<const SampledAccount> labelled, bool blocklist) {
  std::vector<Stature> listed;
  for (size_t i = 0; blocklist && i < labelled.size(); ++i) listed.push_back(labelled[i].stature);
  const size_t background = background_size(request.recipe, labelled.size());
  const size_t hubs = blocklist ? 0 : hubs_among(background);
  const size_t drawn = blocklist ? Strata(listed).size() : background + hubs;
  return sample_unlabelled(driver, std::max(request.pool, drawn + kSampleAtLarge), hubs,
                           std::move(listed), request.seed);
}

}  // namespace

Model train(Cluster& cluster, const TrainRequest& request) {
  const Recipe& recipe = request.recipe;
  check_families(recipe.name, recipe.families);
  Driver driver(cluster, true);
  Tally tally = driver.gather(request.labels,
                              request.asset.empty() ? std::nullopt : std::optional(request.asset));
  std::array<size_t, 2> matched{};
  for (size_t i = 0; i < request.labels.size(); ++i) {
    matched[request.labels[i].abnormal] += tally.found[i].has_value();
  }
  const auto [normal, abnormal] = matched;
  if (normal + abnormal == 0) {
    fail("none of the {} matches an account of the ledger",
         counted(request.labels.size(), "label"));
  }
  narrate(fmt::format("{} of {} matched the ledger: {} abnormal, {} normal.",
                      with_commas(normal + abnormal), counted(request.labels.size(), "label"),
                      with_commas(abnormal), with_commas(normal)));
  const Basis first_basis = choose_basis(
      tally.specimen({}), {}, request.asset.empty() ? tally.most_moved_asset() : request.asset);
  driver.settle(first_basis);

  const std::vector<SampledAccount> labelled = run_rounds(driver, tally);
  Sample sample = sample_for(driver, request, labelled, normal == 0);
  sample.accounts.insert(sample.accounts.end(), labelled.begin(), labelled.end());
  std::vector<std::string> addresses;
  addresses.reserve(sample.accounts.size());
  for (const SampledAccount& account : sample.accounts) addresses.push_back(account.address);
  const Ledger specimen = tally.specimen(addresses);
  PopulationSample population{std::vector<Stature>(addresses.size()),
                              std::vector<bool>(addresses.size()), sample.unlabelled};
  std::vector<GlobalId> ids(addresses.size());
  for (const SampledAccount& sampled : sample.accounts) {
    const AccountId account = specimen.find(sampled.address).value();
    ids[account] = sampled.id;
    population.statures[account] = sampled.stature;
    population.even[account] = sampled.even;
  }

  RowFetcher fetcher(driver, specimen, std::move(ids));
  Trainer trainer(
      specimen, choose_basis(specimen, {}, first_basis.asset ? first_basis.asset->id : ""),
      request.seed, std::move(population), {.rows = std::bind_front(&RowFetcher::rows, &fetcher)});
  FamilyFitter& fitter = trainer.fitter(recipe.features);
  // On a small ledger, the draw tells by these which accounts resemble the labelled ones.
  fetcher.expect(fitter.fit("statistical"));
  for (const std::string& name : recipe.families) {
    if (!family_kind(name).uses_labels) fetcher.expect(fitter.fit(name));
  }
  return trainer.train(recipe, match_labels(request.labels, specimen));
}

void describe_accounts(Post& post, const Orders& orders) {
  std::vector<uint32_t> ranks;
  for (const GlobalId id : orders.accounts) {
    if (post.home(id) == post.here()) ranks.push_back(post.rank(id));
  }
  if (ranks.empty()) return;
  Outlook outlook(post, orders);
  std::vector<AccountId> accounts;
  accounts.reserve(ranks.size());
  for (const uint32_t rank : ranks) accounts.push_back(outlook.shard().own()[rank]);
  std::vector<Packer> contents(accounts.size());
  for (Reader saved(orders.model); !saved.at_end();) {
    const Matrix rows = outlook.workspace().rows(NamedFamily::load(saved).family, accounts);
    for (size_t i = 0; i < rows.rows(); ++i) contents[i].array(rows.row(i));
  }
  for (size_t i = 0; i < ranks.size(); ++i) post.report().entry(ranks[i], contents[i]);
}

}  // namespace chainsift::distribute
