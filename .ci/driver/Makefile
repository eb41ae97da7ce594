# Called by build_driver() in common.sh, from the package's folder.
# driver:    every route, on one thread and on several
# linalg:    the tests of src/core/linalg/
# failures:  every route, with each allocation refused in turn
# estimates: every route's peak memory, against the planner's estimate
objects_of = $(patsubst %.cpp,$(OUT)/%.o,$(1))

simd := $(wildcard src/core/simd/*.cpp)
core := $(simd) $(filter-out src/units/bindings.cpp,$(wildcard src/units/*.cpp))
jobs := $(core) $(addprefix .ci/driver/,examples.cpp jobs.cpp)
linalg := $(simd) src/units/core.cpp src/units/linalg.cpp

$(OUT)/driver: $(call objects_of,$(jobs) .ci/driver/main.cpp)
$(OUT)/linalg: $(call objects_of,$(linalg) $(wildcard .ci/driver/linalg/*.cpp))
$(OUT)/failures $(OUT)/estimates: $(OUT)/%: \
  $(call objects_of,$(jobs) .ci/driver/memory/heap.cpp) $(OUT)/.ci/driver/memory/%.o
$(OUT)/failures $(OUT)/estimates: LDFLAGS := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free
$(OUT)/driver $(OUT)/linalg $(OUT)/failures $(OUT)/estimates:
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -pthread $^ -o $@

# The examples must be the same numbers on every processor.
$(OUT)/.ci/driver/%.o: rounding := -ffp-contract=off

$(OUT)/%.o: %.cpp
	mkdir -p $(@D)
	$(CXX) -std=gnu++17 -pthread -MMD -MP -Isrc $(CPPFLAGS) $(CXXFLAGS) $(rounding) -c $< -o $@

-include $(shell find $(OUT) -name '*.d' 2>/dev/null)
