"""Builds the C extension. Every `*_kernel.c` is compiled once per SIMD backend."""

import os
import sysconfig
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCES = sorted(path.as_posix() for path in Path("csrc").rglob("*.c"))
KERNELS = [source for source in SOURCES if source.endswith("_kernel.c")]
WIDE_KERNELS = [source for source in KERNELS if not source.startswith("csrc/text/")]
GNU_FLAGS = ["-std=c11", "-O3", "-Wall", "-Wextra", "-fno-math-errno", "-fvisibility=hidden"]
BACKEND_FLAGS = {
    "SCALAR": [],
    "BASELINE": [],
    "AVX2": ["-mavx2", "-mfma", "-mbmi", "-mbmi2"],
    "AVX512": ["-mavx512dq", "-mavx512vl", "-mfma"],
}
# A free-threaded Python has no stable ABI.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")


def targets_x86_64() -> bool:
    architectures = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
    return "x86_64" in architectures and "arm64" not in architectures


class BuildWithBackends(build_ext):
    def build_extension(self, extension: Extension) -> None:
        gnu = self.compiler.compiler_type != "msvc"
        flags = GNU_FLAGS if gnu else ["/std:c11", "/O2"]
        backends = ["SCALAR"]
        if gnu:
            backends += ["BASELINE", "AVX2", "AVX512"] if targets_x86_64() else ["BASELINE"]
            extension.extra_link_args = ["-pthread"]
            extension.libraries = ["m"]
        extension.extra_compile_args = flags
        extension.extra_objects = []
        for backend in backends:
            extension.extra_objects += self.compiler.compile(
                WIDE_KERNELS if backend == "AVX512" else KERNELS,
                output_dir=os.path.join(self.build_temp, backend.lower()),
                macros=[(f"HR_BUILD_{backend}", None)],
                include_dirs=["csrc"],
                extra_postargs=flags + BACKEND_FLAGS[backend] + ["-ffp-contract=fast"] * gnu,
            )
        extension.define_macros += [(f"HR_HAVE_{backend}", None) for backend in backends]
        super().build_extension(extension)


setup(
    ext_modules=[
        Extension(
            "humanoid_retarget._core",
            sources=[source for source in SOURCES if source not in KERNELS],
            depends=KERNELS + sorted(path.as_posix() for path in Path("csrc").rglob("*.h")),
            include_dirs=["csrc", numpy.get_include()],
            define_macros=[("Py_LIMITED_API", "0x030A0000")] if STABLE_ABI else [],
            py_limited_api=STABLE_ABI,
        )
    ],
    cmdclass={"build_ext": BuildWithBackends},
    options={"bdist_wheel": {"py_limited_api": "cp310"}} if STABLE_ABI else {},
)
