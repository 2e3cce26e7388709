#include "native/call.h"

#include <unistd.h>

#include <chrono>
#include <future>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/caller.h"

namespace chainsift {
namespace {

// Keeps notes until the Python thread, which alone may log them, looks.
class PythonCaller : public Caller {
 public:
  void hear(std::string_view text, bool narration) override {
    const std::scoped_lock lock(mutex_);
    if (given_.emplace(text).second) waiting_.emplace_back(text, narration);
  }

  void log() {
    for (const auto& [text, narration] : take()) {
      nb::module_::import_("chainsift._errors").attr("log")(python_text(text), narration);
    }
  }

 private:
  std::vector<std::pair<std::string, bool>> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(waiting_, {});
  }

  std::mutex mutex_;
  std::set<std::string> given_;
  std::vector<std::pair<std::string, bool>> waiting_;
};

struct Call {
  PythonCaller caller;
  std::shared_future<void> outcome;
  pid_t process = getpid();  // A forked child has none of its parent's threads.

  // No nb::gil_scoped_release: Python ends a daemon thread by unwinding it when it takes the GIL
  // back, which a destructor would turn into an abort.
  bool wait_a_moment() const {
    PyThreadState* const state = PyEval_SaveThread();
    const std::future_status status = outcome.wait_for(std::chrono::milliseconds(50));
    PyEval_RestoreThread(state);
    return status == std::future_status::ready;
  }

  void stop() {
    caller.interrupted = true;
    while (!wait_a_moment()) continue;
  }
};

// The GIL guards it. It is never destroyed, since a forked child could not join these threads.
auto& running = *new std::set<std::shared_ptr<Call>>;

}  // namespace

// Python sees a signal only when its own thread asks, so that thread waits while another works.
void run_released(const std::function<void()>& work, int threads) {
  const auto call = std::make_shared<Call>();
  call->outcome = std::async(std::launch::async, [&] {
    const WorkingFor working(&call->caller);
    with_threads(threads, work);
  });
  running.insert(call);
  try {
    for (bool done = false; !done;) {
      done = call->wait_a_moment();
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      call->caller.log();
    }
  } catch (const std::exception&) {
    call->stop();
    running.erase(call);
    throw;
  }
  running.erase(call);
  call->outcome.get();
}

void stop_running_calls() {
  for (const std::shared_ptr<Call>& call : std::vector(running.begin(), running.end())) {
    if (call->process == getpid()) call->stop();
  }
}

nb::str python_text(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

}  // namespace chainsift
