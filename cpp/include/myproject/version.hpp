/// @file
/// Release numbers of the form `major.minor.patch`.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace myproject {

/// A release number. Later releases compare as greater.
struct Version {
    unsigned major = 0; ///< Raised by a change that breaks callers.
    unsigned minor = 0; ///< Raised by a new feature.
    unsigned patch = 0; ///< Raised by a fix.

    /// Compares number by number, so 1.10.0 follows 1.9.0.
    friend auto operator<=>(const Version&, const Version&) = default;
};

/// Reads `1.2.3` or `v1.2.3`. Returns nothing for any other text.
[[nodiscard]] std::optional<Version> parse_version(std::string_view text);

/// Writes `1.2.3`.
[[nodiscard]] std::string to_string(const Version& version);

/// Whether code written for `required` can use `available`. Before 1.0.0, a new minor version may break it.
[[nodiscard]] bool is_compatible(const Version& required, const Version& available);

} // namespace myproject
