//===- Suite.cpp - Runs folders of test cases -----------------------------===//
//
// Part of Tosaic, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tosaic/Conformance/Suite.h"

#include "Judge.h"
#include "Workers.h"

#include "tosaic/Support/File.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace mlir;
using namespace mlir::tosaic;
namespace fs = llvm::sys::fs;

static bool isDescription(StringRef path) {
  return llvm::sys::path::filename(path).equals_insensitive("desc.json");
}

bool tosaic::isSuitePath(StringRef path) {
  return isDescription(path) || fs::is_directory(path);
}

/// Appends the descriptions under `folder`. Links are followed, to each folder
/// once.
static llvm::Error findCases(StringRef folder, std::set<fs::UniqueID> &seen,
                             std::vector<std::string> &cases) {
  fs::UniqueID id;
  std::error_code code = fs::getUniqueID(folder, id);
  if (!code && !seen.insert(id).second)
    return llvm::Error::success();
  std::vector<std::string> entries;
  for (fs::directory_iterator entry(folder, code), end; !code && entry != end;
       entry.increment(code))
    if (isSuitePath(entry->path()))
      entries.push_back(entry->path());
  if (code)
    return makeError("cannot read '{0}': {1}", folder, code.message());

  llvm::sort(entries);
  for (std::string &entry : entries) {
    if (isDescription(entry))
      cases.push_back(std::move(entry));
    else if (llvm::Error error = findCases(entry, seen, cases))
      return error;
  }
  return llvm::Error::success();
}

/// A case is called after its folder.
static StringRef getCaseName(StringRef path) {
  StringRef folder = llvm::sys::path::parent_path(path);
  return isDescription(path) && !folder.empty() ? folder : path;
}

/// Returns `text` as an XML attribute's value.
static std::string escapeXML(StringRef text) {
  std::string valid =
      llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
  for (char &c : valid)
    if (static_cast<unsigned char>(c) < ' ')
      c = ' ';
  std::string escaped;
  llvm::raw_string_ostream os(escaped);
  llvm::printHTMLEscaped(valid, os);
  return escaped;
}

static void printJUnit(ArrayRef<std::string> cases, ArrayRef<JobResult> results,
                       size_t failures, raw_ostream &os) {
  os << R"(<?xml version="1.0" encoding="UTF-8"?>)" << "\n<testsuites>\n"
     << llvm::formatv(
            R"(<testsuite name="tosa-run" tests="{0}" failures="{1}">)",
            cases.size(), failures)
     << '\n';
  for (auto [path, result] : llvm::zip_equal(cases, results)) {
    StringRef name = getCaseName(path);
    os << llvm::formatv(
        R"(<testcase classname="{0}" name="{1}" time="{2:f3}">)",
        escapeXML(llvm::sys::path::parent_path(name)),
        escapeXML(llvm::sys::path::filename(name)), result.time.count());
    if (!result.succeeded)
      os << R"(<failure message=")" << escapeXML(result.message) << R"("/>)";
    else if (!result.message.empty())
      os << "<system-out>" << escapeXML(result.message) << "</system-out>";
    os << "</testcase>\n";
  }
  os << "</testsuite>\n</testsuites>\n";
}

static llvm::Error flushReport(llvm::raw_fd_ostream &os) {
  os.flush();
  if (!os.has_error())
    return llvm::Error::success();
  return makeError("cannot write the report: {0}", os.error().message());
}

llvm::Expected<bool> tosaic::runSuite(ArrayRef<std::string> paths,
                                      const CompileOptions &compileOptions,
                                      const SuiteOptions &options,
                                      llvm::raw_fd_ostream &os) {
  if (llvm::Error error = checkOptions(compileOptions).takeError())
    return error;
  std::vector<std::string> cases;
  std::set<fs::UniqueID> seen;
  for (const std::string &path : paths) {
    if (isDescription(path) && fs::exists(path))
      cases.push_back(path);
    else if (fs::is_regular_file(path))
      return makeError(
          "'{0}' is neither a desc.json nor a folder; a model runs "
          "alone",
          path);
    else if (llvm::Error error = findCases(path, seen, cases))
      return error;
  }
  if (cases.empty())
    os << "no desc.json is in " << llvm::join(paths, ", ") << '\n';

  std::vector<JobResult> results(cases.size());
  size_t passes = 0, failures = 0;
  StringRef clearLine = os.is_displayed() ? "\r\x1B[K" : "";
  auto report = [&](size_t index, JobResult result) {
    ++(result.succeeded ? passes : failures);
    os << clearLine;
    if (!result.succeeded || options.verbose)
      os << (result.succeeded ? "PASS " : "FAIL ") << getCaseName(cases[index])
         << (result.message.empty() ? "" : ": ") << result.message << '\n';
    if (os.is_displayed())
      os << llvm::formatv("[{0}/{1}] {2} failed", passes + failures,
                          cases.size(), failures);
    results[index] = std::move(result);
    return flushReport(os);
  };
  // A fork would inherit what is buffered.
  os.flush();
  if (llvm::Error error = runInWorkers(
          cases.size(), options.jobs, options.timeout,
          [&](size_t index) {
            return judgeCase(cases[index], compileOptions,
                             options.referenceFolder);
          },
          report))
    return error;

  os << clearLine << passes << " passed, " << failures << " failed\n";
  if (!options.junitPath.empty())
    if (llvm::Error error = writeFile(options.junitPath, [&](raw_ostream &xml) {
          printJUnit(cases, results, failures, xml);
        }))
      return error;
  return passes != 0 && failures == 0;
}
