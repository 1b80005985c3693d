tenon_test(limiter_test SOURCES limiter_test.cc DEPS providers_limiter)
