#include "myproject/version.hpp"

#include <charconv>
#include <cstddef>
#include <system_error>

namespace myproject {
namespace {

bool take_prefix(std::string_view& text, char prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? 1 : 0);
    return found;
}

bool take_number(std::string_view& text, unsigned& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return error == std::errc{};
}

} // namespace

std::optional<Version> parse_version(std::string_view text) {
    take_prefix(text, 'v');
    Version version;
    const bool complete = take_number(text, version.major) && take_prefix(text, '.') &&
                          take_number(text, version.minor) && take_prefix(text, '.') &&
                          take_number(text, version.patch);
    if (!complete || !text.empty()) {
        return std::nullopt;
    }
    return version;
}

std::string to_string(const Version& version) {
    return std::to_string(version.major) + '.' + std::to_string(version.minor) + '.' + std::to_string(version.patch);
}

bool is_compatible(const Version& required, const Version& available) {
    const bool same_series =
        required.major == available.major && (required.major > 0 || required.minor == available.minor);
    return same_series && available >= required;
}

} // namespace myproject
