#pragma once

/// The functions on objects that clgauge calls. The Windows worker does not link if one is missing here.
// clang-format off
#define CLGAUGE_OPENCL_FUNCTIONS(EACH) \
  EACH(clBuildProgram) EACH(clCreateBuffer) EACH(clCreateCommandQueue) EACH(clCreateContext) \
  EACH(clCreateImage) EACH(clCreateKernel) EACH(clCreateProgramWithBinary) EACH(clCreateProgramWithSource) \
  EACH(clCreateSampler) EACH(clCreateSubBuffer) EACH(clEnqueueCopyBuffer) EACH(clEnqueueCopyBufferToImage) \
  EACH(clEnqueueCopyImageToBuffer) EACH(clEnqueueFillBuffer) EACH(clEnqueueMapBuffer) \
  EACH(clEnqueueMarkerWithWaitList) EACH(clEnqueueNDRangeKernel) EACH(clEnqueueReadBuffer) \
  EACH(clEnqueueUnmapMemObject) EACH(clEnqueueWriteBuffer) EACH(clEnqueueWriteImage) EACH(clFinish) \
  EACH(clFlush) EACH(clGetCommandQueueInfo) EACH(clGetDeviceIDs) EACH(clGetDeviceInfo) \
  EACH(clGetEventInfo) EACH(clGetEventProfilingInfo) EACH(clGetImageInfo) EACH(clGetKernelInfo) \
  EACH(clGetKernelWorkGroupInfo) \
  EACH(clGetMemObjectInfo) EACH(clGetPlatformInfo) EACH(clGetProgramBuildInfo) EACH(clGetProgramInfo) \
  EACH(clReleaseCommandQueue) EACH(clReleaseContext) EACH(clReleaseDevice) EACH(clReleaseEvent) \
  EACH(clReleaseKernel) EACH(clReleaseMemObject) EACH(clReleaseProgram) EACH(clReleaseSampler) \
  EACH(clRetainCommandQueue) EACH(clRetainContext) EACH(clRetainDevice) EACH(clRetainEvent) \
  EACH(clRetainMemObject) EACH(clRetainProgram) EACH(clSetKernelArg) EACH(clWaitForEvents) \
  EACH(clEnqueueBarrierWithWaitList) EACH(clSetEventCallback)
// clang-format on
