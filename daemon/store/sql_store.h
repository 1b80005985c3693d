#pragma once

#include <memory>

#include "daemon/store/database.h"
#include "runtime/contracts/store.h"

namespace tenon {

std::shared_ptr<Store> MakeSqlStore(std::shared_ptr<sql::Database> database, Duration lease_time);

}  // namespace tenon
