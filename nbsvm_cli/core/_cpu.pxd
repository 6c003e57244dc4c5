# Built-ins of GCC and Clang.
cdef extern from *:
    # A hint that an address will soon be read. It never faults, whatever the address.
    void prefetch "__builtin_prefetch"(const void *address) noexcept nogil
    # Undefined for 0.
    int trailing_zeros "__builtin_ctzll"(unsigned long long bits) noexcept nogil
    int count_ones "__builtin_popcountll"(unsigned long long bits) noexcept nogil
