# An ordinary Makefile for the same program, which asks only for machine code.
NVCC = nvcc
TARGETS = -arch=native

app: main.cu scale.cu
	$(NVCC) $(TARGETS) -rdc=true $^ -o $@ -lcudadevrt
