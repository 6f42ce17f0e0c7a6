/* The one place that knows other people's libraries by name. A family is a list of shell patterns
 * for a file's name, with commas between; families are joined with ",". Safe anywhere, also in the
 * signal handler. */
#pragma once

#include "base/table.h"

/* The system. */
#define LIBC_SONAME "libc.so.6"
#define LIBC "libc.so*,libc-2.*"
#define LIBPTHREAD "libpthread.so*,libpthread-2.*"
#define LIBRT "librt.so*,librt-2.*"
#define LIBDL "libdl.so*,libdl-2.*"
#define LOADERS "ld-*,ld.so*"
#define MUSL_LOADER "ld-musl*"
#define VDSO "?vdso?"
#define GLIBC_PARTS LIBC "," LIBPTHREAD "," LIBRT
#define UNWINDERS "libgcc_s*,libunwind*"
#define SYSTEM_HELPERS "libhwloc*,libevent*,libnuma*,libnss_*,libltdl*,libudev*"
#define SANITIZERS "libasan.so*,libtsan.so*,liblsan.so*,libmsan.so*,libubsan*"
#define ALLOCATORS "libjemalloc*,libtcmalloc*,libmimalloc*,libtbbmalloc*"
#define STRING_LIBRARIES "libastring*"

/* Compilers' runtimes. */
#define CXX_RUNTIMES "libstdc++*,libc++*"
#define LIBGFORTRAN "libgfortran*"
#define OPEN_COMPILER_RUNTIMES LIBGFORTRAN ",libflang*,libFortranRuntime*,libatomic*"
#define INTEL_RUNTIMES "libifcore*,libintlc*,libifport*,libirc.so*,libirng*"
#define NVIDIA_RUNTIMES "libnvf.so*,libnvf-*,libnvc.so*,libnvhpcatm*,libpgf90*"
#define OPENACC_RUNTIMES "libacchost*,libaccdevice*,libaccdevaux*,libcrayacc*"
#define CRAY_RUNTIMES "libf.so.*,libu.so.*,libfi.so.*,libcsup.so*,libmodules.so.*"
#define OTHER_FORTRAN_RUNTIMES "libxlf90*,libfj90*"
#define OPENMP_RUNTIMES \
    "libgomp*,libomp.so*,libomp5*,libiomp5*,libcraymp*,libnvomp*,libxlsmp*,libfjomp*"
#define OPENMP_OFFLOADING "libomptarget*"

/* MPI, and what lies under it. The first also takes in tools and wrappers, such as libmpiP. */
#define ANY_MPI "libmpi*"
#define MPI_LIBRARIES "libmpi.so*,libmpi_*,libmpich*,libmpifort*,libmpicxx*,libmpigf*,libmpl.so*"
#define MPI_RUNTIMES "libopen-pal*,libopen-rte*,libmca_*,mca_*.so,libpmi*,libpals*,libprrte*"
#define TRANSPORTS "libucp*,libucs*,libuct*,libucm*,libucc*,libfabric*,lib*-fi.so,libpsm*,libhcoll*"
#define NETWORK_DRIVERS "libibverbs*,librdmacm*,libmlx4*,libmlx5*,libcxi*,libxpmem*"
#define VENDOR_TRANSPORTS "libsharp*,libefa.so*,libugni*,libdmapp*,libpami*,libpmpi.so*"

/* Numerical libraries. Those with mixed contents are told apart by their functions' names. */
#define LAPACKS "liblapack*,libscalapack*,libflame*,libmkl_scalapack*"
#define NVPL_LAPACKS "libnvpl_lapack*,libnvpl_scalapack*,libnvpl_blacs*"
#define OPENBLAS_LIBRARIES "libopenblas*,libscipy_openblas*"
#define MKL_LIBRARIES "libmkl_*"
#define BLIS_LIBRARIES "libblis*"
#define BLAS_WITH_LAPACK OPENBLAS_LIBRARIES "," MKL_LIBRARIES ",libsci_*,libarmpl*,libessl*"
#define BLAS_WITH_FFT "libmkl_*,libarmpl*"
#define FFTS "libfftw*,libcufft*,librocfft*,libhipfft*,libnvpl_fft*"
#define PLAIN_BLAS \
    "libblas*,libcblas*,libblis*,libatlas*,libf77blas*,libflexiblas*,libgslcblas*,libaoclsparse*"
/* By their real paths, since any BLAS may be loaded through a link named libblas.so.3. */
#define TUNED_BLAS BLAS_WITH_LAPACK ",libblis*,lib?atlas*,libatlas*,libf77blas*,libflame*," ANY_NVPL
#define TUNED_BLAS_FOLDERS "openblas*,blis*,atlas*,mkl*"
#define REFERENCE_BLAS "libblas.so*,libblas64*.so*,librefblas*,libflexiblas*_netlib*,libgslcblas*"
#define REFERENCE_LAPACK "liblapack.so*,liblapack64*.so*,libflexiblas*_fallback_lapack*"
#define ANY_NVPL "libnvpl_*"
#define LIBMS \
    "libm.so*,libm-2.*,libmvec*,libsvml*,libimf*,libquadmath*,libamdlibm*,libalm.so*,libalmfast*"
#define VENDOR_LIBMS \
    "libamath*,libcraymath*,libnvcpumath*,libpgmath*,libmass.so*,libmassv*,libnvpl_rand*"

/* I/O. */
#define LIBHDF5 "libhdf5*"
#define IO_LIBRARIES "libaio*,liburing*,libnetcdf*,libpnetcdf*,libdarshan*"

/* GPUs. */
#define CUDA_RUNTIMES "libcuda*,libcupti*,libnvidia-*,libnvrtc*,libnvJitLink*,libacccuda*"
#define CUDA_LIBRARIES                                                                            \
    "libcublas*,libcusolver*,libcusparse*,libcurand*,libnccl*,libcudnn*,libcutensor*,libcufile*," \
    "libnvshmem*"
#define HIP_RUNTIMES \
    "libamdhip64*,libhsa-runtime64*,libhsakmt*,libamd_comgr*,libdrm_amdgpu*,libhiprtc*"
#define ROCM_LIBRARIES \
    "librocblas*,librocsolver*,librocsparse*,librocrand*,librocm_smi*,librccl*,libMIOpen*"
#define HIP_LIBRARIES "libhipblas*,libhipsolver*,libhipsparse*,libhiprand*"
#define ONEAPI_RUNTIMES \
    "libze_*,libsycl.so*,libur_loader*,libur_adapter_*,libpi_level_zero*,libigdrcl*,libigc.so*"
#define GPU_RUNTIMES CUDA_RUNTIMES "," HIP_RUNTIMES "," ONEAPI_RUNTIMES

/* Interpreters, as programs or as libraries. */
#define PYTHONS "python,python2*,python3*,libpython*"
#define PYPY "libpypy*"
#define LIBJVM "libjvm.*"
#define LIBJULIA "libjulia*"
#define INTERPRETERS PYTHONS "," LIBJVM "," LIBJULIA ",libperl.*,perl,libR.*,libruby*"
/* These have V8's builtins in them, which have frame pointers but no unwind tables. */
#define V8_HOSTS "node,nodejs,libnode.so*,libv8.so*"

/* Python's packages. These two are patterns for paths, and so only for the rules of groups. */
#define PYTHON_BINDINGS                     \
    "lib-dynload/*,_cffi_backend*,libffi*," \
    "*-packages/mpi4py/*,*-packages/h5py/*,*-packages/numba/*"
#define ARRAY_EXTENSIONS "*-packages/numpy/*,*-packages/scipy/*,*-packages/pandas/*"
/* A call's site lies above the Python of these. */
#define PYTHON_TOOL_PACKAGES "numpy,scipy,pandas,mpi4py,h5py,numba,cffi"
/* PyTorch's backward pass has threads of its own, which start in these. */
#define TORCH_ENGINES "libtorch_cpu*,libtorch_python*"
#define NUMPY_DISPATCHERS "<__array_function__ internals>"

/* Tools. */
#define PRUN_LIBRARIES "libprun*"
#define INJECTED_PRUN_LIBRARIES "libprun-*"
#define ANNOTATION_LIBRARIES "libcaliper*,libTAU*,libperfflow*"
#define FLUX_COMMAND_LIBRARY "libflux-optparse.*"

/* These make wrapped calls on a program's behalf, so a call's site lies above them. */
#define RUNTIME_LIBRARIES                                                                   \
    GLIBC_PARTS "," LOADERS "," SYSTEM_HELPERS "," CXX_RUNTIMES "," OPEN_COMPILER_RUNTIMES  \
                "," INTEL_RUNTIMES "," NVIDIA_RUNTIMES "," CRAY_RUNTIMES                    \
                "," OTHER_FORTRAN_RUNTIMES "," OPENMP_RUNTIMES "," ANY_MPI "," MPI_RUNTIMES \
                "," TRANSPORTS "," LIBHDF5 "," IO_LIBRARIES "," GPU_RUNTIMES

/* These are in groups other than USER, so reports read only their symbols. */
#define NAMED_BY_SYMBOLS                                                                        \
    GLIBC_PARTS "," LOADERS "," CXX_RUNTIMES "," UNWINDERS "," OPEN_COMPILER_RUNTIMES           \
                "," INTEL_RUNTIMES "," SYSTEM_HELPERS "," OPENMP_RUNTIMES "," MPI_LIBRARIES     \
                "," MPI_RUNTIMES "," TRANSPORTS "," LAPACKS "," BLAS_WITH_LAPACK "," PLAIN_BLAS \
                "," FFTS "," LIBMS "," LIBHDF5 "," IO_LIBRARIES "," GPU_RUNTIMES                \
                "," CUDA_LIBRARIES "," PYTHONS

/* fnmatch() may allocate. Patterns here use only * and ?, and end at a comma. */
static inline bool library_matches(const char *name, const char *pattern)
{
    for (; *pattern && *pattern != ','; pattern++, name++) {
        if (*pattern == '*')
            return library_matches(name, pattern + 1) ||
                   (*name && library_matches(name + 1, pattern));
        if (!*name || (*pattern != '?' && *pattern != *name))
            return false;
    }
    return !*name;
}

/* `path` may be a bare name. */
static inline bool library_is(const char *path, const char *family)
{
    const char *name = file_name(path);
    for (const char *comma = family; comma; comma = strchr(comma + 1, ','))
        if (library_matches(name, comma + (*comma == ',')))
            return true;
    return false;
}
