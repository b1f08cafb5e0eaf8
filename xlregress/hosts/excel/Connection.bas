Option Explicit
Option Private Module

' Starts Python through xlwings' DLL. The command is fixed here: no workbook, sheet or file has a say in it.
' Build: $build

$licence

#If Win64 Then
Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings64-$version.dll" (ByRef result As Variant, ByVal config As String, ByVal mode As Long) As Long
#Else
Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings32-$version.dll" (ByRef result As Variant, ByVal config As String, ByVal mode As Long) As Long
#End If
Private Declare PtrSafe Function LoadLibraryW Lib "kernel32" (ByVal fileName As LongPtr) As LongPtr

Public Function LaunchCommand() As String
    LaunchCommand = $command
End Function

Public Function DllPath() As String
#If Win64 Then
    DllPath = $dll64
#Else
    DllPath = $dll32
#End If
End Function

' The DLL keeps one process for each command, and starts it again if it has died.
Public Function PythonServer() As Object
    Dim found As Variant, dllFile As String
    dllFile = DllPath()
    If LoadLibraryW(StrPtr(dllFile)) = 0 Then Err.Raise 1000, , "Cannot load " & dllFile
    If XLPyDLLActivateAuto(found, LaunchCommand(), 1) <> 0 Then Err.Raise 1000, , CStr(found)
    Set PythonServer = found
End Function
