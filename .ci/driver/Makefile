# Called by build_driver() in common.sh, from the package's folder.
objects_of = $(patsubst %.cpp,$(OUT)/%.o,$(1))
core := $(filter-out src/units/bindings.cpp,$(wildcard src/units/*.cpp src/core/simd/*.cpp))

$(OUT)/driver: $(call objects_of,$(core) $(wildcard .ci/driver/*.cpp))
	$(CXX) $(CXXFLAGS) -pthread $^ -o $@

# The examples must be the same numbers on every processor.
$(OUT)/.ci/driver/%.o: rounding := -ffp-contract=off

$(OUT)/%.o: %.cpp $(shell find src/core -name '*.cpp' -o -name '*.h') $(shell find .ci/driver -name '*.h')
	mkdir -p $(@D)
	$(CXX) -std=gnu++17 -pthread -Isrc $(CPPFLAGS) $(CXXFLAGS) $(rounding) -c $< -o $@
