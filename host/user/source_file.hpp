#pragma once

#include <filesystem>
#include <string>

#include "device/kernel_includes.hpp"
#include "user/user_kernel.hpp"

namespace clgauge::user {

/// Makes `text` the kernel's source, with the files that it includes put in. They are looked for beside
/// `file`, and then in the folders of the options `-I`, which are relative to `base`. What is not found is
/// left to the compiler.
void take_source(UserKernel& kernel, const std::string& text, const std::filesystem::path& file,
                 const std::filesystem::path& base);

/// The words of build options, with `-D NAME` and `-I DIR` joined into one each.
std::vector<std::string> words_of(const std::string& options);

/// The kernel's build options, with these macros in place of those of the same names.
std::string options_with(const std::string& build_options, const Params& macros);

}  // namespace clgauge::user
