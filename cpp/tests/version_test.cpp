#include "myproject/version.hpp"

#include <gtest/gtest.h>

#include <ostream>

namespace myproject {

// Makes a failed expectation show 1.2.3 instead of bytes.
static void PrintTo(const Version& version, std::ostream* out) {
    *out << to_string(version);
}

namespace {

TEST(Version, ParsesWithOrWithoutPrefix) {
    EXPECT_EQ(parse_version("1.22.333"), (Version{1, 22, 333}));
    EXPECT_EQ(parse_version("v0.4.0"), (Version{0, 4, 0}));
}

TEST(Version, RefusesAnythingElse) {
    for (const auto* text : {"", "1.2", "1.2.3.4", "1..3", "-1.2.3", "1.2.3 ", "99999999999.0.0"}) {
        EXPECT_FALSE(parse_version(text).has_value()) << text;
    }
}

TEST(Version, WritesWhatItReads) {
    EXPECT_EQ(parse_version("v3.0.14").transform(to_string), "3.0.14");
}

TEST(Version, OrdersByNumberNotByText) {
    EXPECT_LT((Version{1, 9, 0}), (Version{1, 10, 0}));
}

TEST(Version, IsCompatibleWithinItsSeries) {
    EXPECT_TRUE(is_compatible({1, 2, 0}, {1, 3, 0}));
    EXPECT_FALSE(is_compatible({1, 2, 0}, {1, 1, 9}));
    EXPECT_FALSE(is_compatible({1, 2, 0}, {2, 0, 0}));
    EXPECT_FALSE(is_compatible({0, 2, 0}, {0, 3, 0}));
}

} // namespace
} // namespace myproject
