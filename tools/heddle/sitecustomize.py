"""Python runs this as it starts under `heddle check`. It turns off CuPy's pool of memory, which
rounds arrays up and reuses them, and so hides their ends and whether they were ever written."""

import importlib
import os
import sys

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from typing import Any


def allocate_singly(cuda: "Any") -> None:
    from_pool = cuda.get_allocator()

    def allocate(size: int) -> "Any":
        # A graph goes on using its temporary arrays after Python has dropped them.
        if cuda.get_current_stream().is_capturing():
            return from_pool(size)
        return cuda.MemoryPointer(cuda.Memory(size), 0)

    cuda.set_allocator(allocate)


class CupyFinder:
    """Has the other finders find CuPy, and acts once it has been imported."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name != "cupy":
            return None
        others = (f for f in sys.meta_path if type(f).__name__ != type(self).__name__ and hasattr(f, "find_spec"))
        spec: "Any" = next(filter(None, (f.find_spec(name, path, target) for f in others)), None)
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return spec
        execute = spec.loader.exec_module

        def execute_and_adjust(module: "Any") -> None:
            execute(module)
            if module.__name__ == name and hasattr(module, "cuda"):
                allocate_singly(module.cuda)

        spec.loader.exec_module = execute_and_adjust
        return spec


def run_hidden_module() -> None:
    """Python imports only the first module of this name, and a system may have its own."""
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    this = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
        sys.modules[__name__] = this


sys.meta_path.insert(0, CupyFinder())
run_hidden_module()
