// Signatures are compared with botocore's in tests/e2e/test_aws.py.

#include "providers/aws/credentials.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <semaphore>

#include "absl/strings/str_cat.h"
#include "providers/io/loop.h"
#include "tests/providers/http/raw_server.h"

namespace tenon::aws {
namespace {

using http::RawServer;
using ::testing::HasSubstr;
using ::testing::Not;

class CredentialsTest : public testing::Test {
 protected:
  CredentialsTest() {
    mkdtemp(home_.data());
    std::filesystem::create_directory(home_ + "/.aws");
    variables_["HOME"] = home_;
  }
  ~CredentialsTest() override { std::filesystem::remove_all(home_); }

  std::string Write(const std::string& name, const std::string& text) const {
    std::ofstream(home_ + "/" + name) << text;
    return home_ + "/" + name;
  }

  // Owns what it reads, since a renewal may outlive the test.
  Environment environment() const {
    return {.variable =
                [variables = variables_](const char* name) {
                  return variables.contains(name) ? variables.at(name) : "";
                },
            .now = [minutes = minutes_] { return absl::FromUnixSeconds(*minutes * 60L); }};
  }

  static absl::StatusOr<Credentials> Get(const CredentialCache& cache) {
    Loop loop;
    absl::StatusOr<Credentials> result;
    const Pending pending = cache.Get(loop, [&](absl::StatusOr<Credentials> credentials) {
      result = std::move(credentials);
      loop.Stop();
    });
    loop.Run();
    return result;
  }

  static std::string Summary(const CredentialCache& cache) {
    const absl::StatusOr<Credentials> result = Get(cache);
    if (!result.ok()) return result.status().ToString();
    return result->access_key_id + " " + result->secret_access_key + " " + result->session_token;
  }
  std::string Summary() const { return Summary(CredentialCache("eu-west-1", environment())); }

  // The container endpoint's answer, good for an hour.
  std::string Issue(int number) const {
    return RawServer::Reply(absl::StrCat(
        R"({"AccessKeyId":"id)", number, R"(","SecretAccessKey":"s\/","Token":"t","Expiration":")",
        absl::FormatTime(absl::FromUnixSeconds((*minutes_ + 60) * 60L), absl::UTCTimeZone()),
        "\"}"));
  }

  std::string home_ = testing::TempDir() + "tenon-aws-XXXXXX";
  std::map<std::string, std::string> variables_;
  std::shared_ptr<std::atomic<int>> minutes_ = std::make_shared<std::atomic<int>>(0);
};

TEST_F(CredentialsTest, SaysWhatToSetWhenThereAreNone) {
  EXPECT_THAT(Summary(), HasSubstr("UNAUTHENTICATED: no AWS credentials: set AWS_ACCESS_KEY_ID"));
}

TEST_F(CredentialsTest, TheEnvironmentComesFirstAndMustBeWhole) {
  Write(".aws/credentials", "[default]\naws_access_key_id=file\naws_secret_access_key=s\n");
  variables_["AWS_ACCESS_KEY_ID"] = "id";
  EXPECT_THAT(Summary(), HasSubstr("AWS_SECRET_ACCESS_KEY is not set"));
  variables_["AWS_SECRET_ACCESS_KEY"] = "secret";
  variables_["AWS_SESSION_TOKEN"] = "token";
  EXPECT_EQ(Summary(), "id secret token");
}

TEST_F(CredentialsTest, ReadsTheSharedFilesAsPeopleSaveThem) {
  Write(".aws/credentials",
        "\xEF\xBB\xBF[ work ] # mine\r\n; old\r\n  AWS_ACCESS_KEY_ID = id  # new\r\n"
        "\taws_secret_access_key=a/b+c\r\naws_session_token: t==\r\n\r\n"
        "[default]\r\naws_access_key_id = other\r\naws_secret_access_key = s");
  Write(".aws/config",
        "[default]\nregion = us-east-2\n[profile work]\nregion = eu-west-3\n"
        "s3 =\n  region = nested\n[work]\nregion = unprefixed\n");
  EXPECT_EQ(Summary(), "other s ");
  EXPECT_EQ(FindRegion(environment()), "us-east-2");
  variables_["AWS_PROFILE"] = "work";
  EXPECT_EQ(Summary(), "id a/b+c t==");
  EXPECT_EQ(FindRegion(environment()), "eu-west-3");
  variables_["AWS_DEFAULT_REGION"] = "second";
  EXPECT_EQ(FindRegion(environment()), "second");
  variables_["AWS_REGION"] = "first";
  EXPECT_EQ(FindRegion(environment()), "first");
}

TEST_F(CredentialsTest, NeverStandsInAnotherIdentityForAProfile) {
  Write(".aws/credentials", "[admin]\naws_access_key_id=id\naws_secret_access_key=s\n");
  Write(".aws/config", "[profile admin]\nrole_arn = arn:role\nsource_profile = admin\n");
  variables_["AWS_PROFILE"] = "admin";
  EXPECT_THAT(Summary(), HasSubstr("uses role_arn, which Tenon does not support"));
  variables_["AWS_PROFILE"] = "amdin";
  EXPECT_THAT(Summary(), HasSubstr("AWS_PROFILE names \"amdin\""));
}

TEST_F(CredentialsTest, NoticesKeysThatWereRotatedInTheFile) {
  Write(".aws/credentials", "[default]\naws_access_key_id=old\naws_secret_access_key=s\n");
  const CredentialCache cache("", environment());
  EXPECT_EQ(Summary(cache), "old s ");
  Write(".aws/credentials", "[default]\naws_access_key_id=new\naws_secret_access_key=s\n");
  *minutes_ = 2;
  EXPECT_EQ(Summary(cache), "new s ");
}

TEST_F(CredentialsTest, ExchangesAWebIdentityTokenWithSts) {
  const RawServer sts([](const std::string& request, const RawServer::Connection& c) {
    const bool right = request.ends_with(
        "\r\nAction=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleArn=arn%3Arole%2Fapp"
        "&RoleSessionName=tenon&WebIdentityToken=a.b%2Bc");
    c.Write(right ? RawServer::Reply("<R><Credentials><AccessKeyId>id</AccessKeyId><SessionToken>"
                                     "t=</SessionToken><SecretAccessKey>s</SecretAccessKey>"
                                     "<Expiration>1970-01-01T01:00:00Z</Expiration></Credentials>")
                  : RawServer::Reply("<Error><Code>InvalidIdentityToken</Code><Message>" + request,
                                     400));
  });
  variables_["AWS_ENDPOINT_URL_STS"] = sts.url();
  variables_["AWS_ROLE_ARN"] = "arn:role/app";
  variables_["AWS_WEB_IDENTITY_TOKEN_FILE"] = home_ + "/token";
  EXPECT_THAT(Summary(), HasSubstr("cannot read the token file"));
  Write("token", "stale");
  EXPECT_EQ(Summary(),
            "UNAUTHENTICATED: AWS credentials from web identity: HTTP 400 InvalidIdentityToken");
  Write("token", "a.b+c\n");
  EXPECT_EQ(Summary(), "id s t=");
  EXPECT_EQ(Get(CredentialCache("", environment()))->expiry, absl::FromUnixSeconds(3600));
}

// The token's file is missing, so nothing could be sent.
TEST_F(CredentialsTest, AWebIdentityTokenIsNotForPlainTextToAnotherMachine) {
  variables_["AWS_ENDPOINT_URL_STS"] = "http://far.invalid";
  variables_["AWS_ROLE_ARN"] = "arn:role/app";
  variables_["AWS_WEB_IDENTITY_TOKEN_FILE"] = home_ + "/absent";
  EXPECT_THAT(Summary(), HasSubstr("far.invalid in plain text"));
}

TEST_F(CredentialsTest, ManyLoopsShareOneRequestToTheContainerEndpoint) {
  const RawServer endpoint([&](const std::string& request, const RawServer::Connection& c) {
    EXPECT_TRUE(request.starts_with("GET /creds "));
    EXPECT_THAT(request, HasSubstr("authorization: from-file\r\n"));
    c.Write(Issue(1));
  });
  variables_["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = endpoint.url() + "/creds";
  variables_["AWS_CONTAINER_AUTHORIZATION_TOKEN"] = "from-variable";
  variables_["AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"] = Write("token", "from-file\n");
  const CredentialCache cache("", environment());
  std::vector<std::jthread> workers(8);
  for (auto& worker : workers)
    worker = std::jthread([&] { EXPECT_EQ(Summary(cache), "id1 s/ t"); });
  workers.clear();
  EXPECT_EQ(endpoint.requests(), 1);
}

TEST_F(CredentialsTest, RenewsAheadOfExpiryWithoutMakingCallersWait) {
  std::counting_semaphore<> may_answer(1);
  std::counting_semaphore<> asked(0);
  const RawServer endpoint([&](const std::string&, const RawServer::Connection& c) {
    const std::string reply = Issue(*minutes_);
    asked.release();
    may_answer.acquire();
    c.Write(reply);
  });
  variables_["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = endpoint.url();
  const CredentialCache cache("", environment());
  for (const int minute : {0, 49, 51, 52}) {
    *minutes_ = minute;
    EXPECT_EQ(Summary(cache), "id0 s/ t");
    if (minute == 0 || minute == 51) asked.acquire();
  }
  may_answer.release();
  *minutes_ = 60;
  EXPECT_EQ(Summary(cache), "id51 s/ t");
  EXPECT_EQ(endpoint.requests(), 2);
}

TEST_F(CredentialsTest, AFailedRenewalMattersOnlyOnceTheCredentialsExpire) {
  std::atomic<bool> down = false;
  const RawServer endpoint([&](const std::string&, const RawServer::Connection& c) {
    c.Write(down ? RawServer::Reply("", 503) : Issue(*minutes_));
  });
  variables_["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = endpoint.url();
  const CredentialCache cache("", environment());
  EXPECT_EQ(Summary(cache), "id0 s/ t");
  down = true;
  *minutes_ = 55;
  EXPECT_EQ(Summary(cache), "id0 s/ t");
  *minutes_ = 60;
  EXPECT_EQ(Summary(cache), "UNAVAILABLE: AWS credentials from the container endpoint: HTTP 503");
  down = false;
  EXPECT_EQ(Summary(cache), "id60 s/ t");
}

TEST_F(CredentialsTest, AMalformedResponseIsNotQuoted) {
  for (const char* body : {"hush", R"({"SecretAccessKey":"hush"})",
                           R"({"AccessKeyId":"a","SecretAccessKey":"s","Expiration":"hush"})"}) {
    const RawServer endpoint([&](const std::string&, const RawServer::Connection& c) {
      c.Write(RawServer::Reply(body));
    });
    variables_["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = endpoint.url();
    EXPECT_THAT(Summary(), testing::AllOf(HasSubstr("UNAUTHENTICATED"), Not(HasSubstr("hush"))));
  }
}

TEST_F(CredentialsTest, SendsTheContainerTokenInTheClearOnlyToAKnownAgent) {
  const RawServer endpoint([&](const std::string&, const auto& c) { c.Write(Issue(1)); });
  // This spelling reaches the same loopback server, but is not on the list.
  std::string url = endpoint.url();
  url.replace(url.find("127.0.0.1"), 9, "[::ffff:127.0.0.1]");
  variables_["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = url;
  EXPECT_THAT(Summary(), HasSubstr("must use https"));
  EXPECT_EQ(endpoint.connections(), 0);
}

}  // namespace
}  // namespace tenon::aws
