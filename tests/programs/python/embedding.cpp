// C++ that runs Python that calls C++.
#include <Python.h>

#include "../burn.h"

extern "C" {
DEFINE_BURNER(kernel)
}

static PyObject *run_kernel(PyObject *, PyObject *)
{
    kernel(0.2);
    Py_RETURN_NONE;
}

extern "C" NOINLINE int drive()
{
    static PyMethodDef method = {"run_kernel", run_kernel, METH_NOARGS, nullptr};
    PyObject *function = PyCFunction_New(&method, nullptr);
    // Naming the type gives a program at a fixed address its own copy of it.
    REQUIRE(!PyCode_Check(function));
    PyObject_SetAttrString(PyImport_AddModule("__main__"), "run_kernel", function);
    return PyRun_SimpleString("def script():\n run_kernel()\nscript()") != 0;
}

int main()
{
    Py_Initialize();
    int status = drive();
    return Py_FinalizeEx() || status;
}
