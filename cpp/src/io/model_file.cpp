// Model files on disk.
#include "subspacenet/model_file.hpp"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>

#include "core/memory.hpp"
#include "core/require.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace subspacenet {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

/// Writes a new file through to the disk, so that a crash cannot leave its name on half of it.
std::error_code write_new(const fs::path& path, std::string_view bytes) {
#ifdef _WIN32
  std::FILE* file = _wfopen(path.c_str(), L"wbx");
  const auto sync = [&] { return _commit(_fileno(file)); };
#else
  std::FILE* file = std::fopen(path.c_str(), "wbx");
  const auto sync = [&] { return fsync(fileno(file)); };
#endif
  if (file == nullptr) return last_error();
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
                       std::fflush(file) == 0 && sync() == 0;
  const std::error_code error = written ? std::error_code() : last_error();
  return std::fclose(file) == 0 || error ? error : last_error();
}

}  // namespace

void write_atomically(const fs::path& path, std::string_view bytes) {
  const fs::path target = fs::weakly_canonical(path);  // A link keeps pointing at the model.
  const fs::file_status old = fs::status(target);
  const fs::path temporary =
      target.parent_path() / ("." + std::to_string(std::random_device()()) + ".part");
  std::error_code error;
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    error = std::make_error_code(fs::is_directory(old) ? std::errc::is_a_directory
                                                       : std::errc::invalid_argument);
  }
  if (!error) error = write_new(temporary, bytes);
  if (!error && fs::exists(old)) fs::permissions(temporary, old.permissions(), error);
  if (!error) fs::rename(temporary, target, error);
  if (!error) return;
  std::error_code ignored;
  fs::remove(temporary, ignored);
  throw fs::filesystem_error("Cannot write the model", path, error);
}

SavedModel load_model(const fs::path& path) {
  const std::uintmax_t size = fs::file_size(path);
  try {
    require(fits_in_memory(2 * static_cast<double>(size)), "The file is too large for memory.");
    Buffer<char> bytes(static_cast<Index>(size));
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), bytes.size())) {
      throw fs::filesystem_error("Cannot read the model", path, last_error());
    }
    return decode_model({bytes.data(), size});
  } catch (const Error& error) {
    fail(path.string(), ": ", error.what());
  }
}

Classifier load_classifier(const fs::path& path) {
  SavedModel saved = load_model(path);
  auto* classifier = std::get_if<Classifier>(&saved.model);
  require(classifier != nullptr, path.string(), " holds another kind of model, not a classifier.");
  return std::move(*classifier);
}

}  // namespace subspacenet
